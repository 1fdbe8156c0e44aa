"""Miscompiles, as changes to the generated OpenCL C, which the hunt must notice."""

import re


def a_bound_is_one_too_high(source):
    return re.sub(r"\) *(\w+) >= (\(u(?:int|long)\)\w+)\) {", r")\1 > \2) {", source)


def a_negative_index_wraps_short(source):
    return re.sub(r"(\(u(?:int|long)\)position\w* \+ \w+)\);", r"\1 - 1);", source)


def a_variable_is_narrowed_without_proof(source):
    return re.sub(r"\blong (v\d+) =", r"int \1 =", source)


def modulo_truncates(source):
    return re.sub(
        r"(static \w+ py_mod_(?:int|long)\(\w+ (\w+), \w+ (\w+)\) {)", r"\1 return \2 % \3;", source
    )


def a_loop_misses_its_last_iteration(source):
    return re.sub(r"; (k\d+) < ", r"; \1 + 1 < ", source)


def a_stride_is_taken_to_be_one(source):
    return re.sub(r" \* \w+_stride1\b", "", source)


PLANTS = [
    a_bound_is_one_too_high,
    a_negative_index_wraps_short,
    a_variable_is_narrowed_without_proof,
    modulo_truncates,
    a_loop_misses_its_last_iteration,
    a_stride_is_taken_to_be_one,
]
