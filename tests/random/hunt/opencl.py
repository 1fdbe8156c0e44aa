"""Builds many kernels as one program, and launches them on the heap.

PoCL spends more on each kernel of a program than a small one's code costs. So there the kernels
become functions, and one dispatcher reads from the heap which to call and with what.
"""

import functools
import os
import re
import warnings

import numpy as np
import pyopencl as cl

from .case import HEAP, Array, Raised

ERRORS = 512  # The reserved page has the error buffer, and then the dispatcher's slots.
SLOT = 16
QUERIES = ["global_id", "global_size", "global_offset"]
ASKED = f"typedef struct {{ size_t {', '.join(f'{query}[3]' for query in QUERIES)}; }} Asked;"
ASK = ", ".join(f"{{get_{query}(0), get_{query}(1), get_{query}(2)}}" for query in QUERIES)
DEFINED = re.compile(
    r"^(?:static|kernel|constant) [^(\[=]*?(\w+)[(\[]|^} (?:.* )?(\w+);$|^typedef .* (\w+);$", re.M
)
HELPER = re.compile(r"^(?:__attribute__.*\n)?static [^(\n]*?(py_\w+)\(.*\n(?:[ #].*\n)*}\n", re.M)
SIGNATURE = re.compile(r"^kernel void (\w+)\(([^)]*)\)", re.M)


def _renamed(source, prefix, helpers):
    """With a prefix on all that it defines, and without the helpers that earlier kernels have."""
    names = {name: prefix + name for found in DEFINED.findall(source) for name in found if name}
    pattern = re.compile(rf"\b(?:{'|'.join(names)})\b")

    def rename(text):
        return pattern.sub(lambda found: names[found[0]], text)

    def share(found):
        whole, name = found.group(0, 1)
        shared = helpers.setdefault(rename(whole.replace(name, "")) + name, names[name])
        is_new, names[name] = shared == names[name], shared
        return whole if is_new else ""

    return rename(HELPER.sub(share, source))


def _as_function(source):
    """PoCL inlines whatever asks for an id, and takes minutes over one huge kernel.
    So the dispatcher asks, and passes the answers on."""
    queries = "|".join(QUERIES)
    head, _, kernel = source.rpartition("\nkernel void")
    kernel = re.sub(rf"\bget_({queries})\((\d)\)", r"asked->\1[\2]", kernel)
    kernel = kernel.replace("(", "(const Asked* asked, ", 1).replace(", void)", ")", 1)
    return f"{head}\n__attribute__((noinline)) static void{kernel}"


def _dispatch(source):
    """A call of its kernel, with arguments from the slots."""
    name, parameters = SIGNATURE.search(source).groups()
    arguments = ["&asked"]
    for k, parameter in enumerate(parameters.split(",") if parameters != "void" else []):
        slot = f"(heap + {ERRORS + SLOT * (k + 1)})"
        if "*" in parameter:
            arguments.append(f"(global void*)(heap + *(global ulong*){slot})")
        else:
            arguments.append(f"*(global {parameter.split()[0]}*){slot}")
    return f"{name}({', '.join(arguments)})"


def _read_error(page, run):
    site = int(page[:4].view(np.int32)[0])
    if not site:
        return None
    exception, line, types = run.kernel.sites[site - 1]
    words = page[8:ERRORS].view(np.int64).tolist()
    numbers = [
        word % 2**64 if type_ == "uint64" else word
        for word, type_ in zip(words[3:], types, strict=False)
        if "int" in type_
    ]
    return tuple(words[: run.rank]), Raised(exception, line, numbers)


def _choose_device():
    """As clyth does, given CLYTH_DEVICE as "cpu", "gpu" or part of a name."""
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    wanted = os.environ.get("CLYTH_DEVICE", "").lower()
    named = [d for d in devices if wanted in f"{cl.device_type.to_string(d.type)} {d.name}".lower()]
    return max(named, key=lambda device: bool(device.type & cl.device_type.GPU))


class Device:
    def __init__(self, is_quick):
        # One build for every work-group size, and no cache of programs that never come again.
        os.environ.update(POCL_WORK_GROUP_SPECIALIZATION="0", POCL_KERNEL_CACHE="0")
        os.environ.update(CUDA_CACHE_DISABLE="1", PYOPENCL_NO_CACHE="1")
        device = _choose_device()
        self.name = device.name
        self.is_quick = is_quick
        self.is_cpu = bool(device.type & cl.device_type.CPU)
        self.context = cl.Context([device])
        self.queue = cl.CommandQueue(self.context)
        self.heap = cl.Buffer(
            self.context, cl.mem_flags.READ_WRITE, min(HEAP, device.max_mem_alloc_size)
        )
        self.entries = {}  # For each Kernel, what to launch, and its number in the dispatcher.

    def build(self, kernels):
        """Raises cl.Error if one is not OpenCL C."""
        self.entries = {}
        options = {kernel.options for kernel in kernels}
        if self.is_cpu:
            # They differ in asking for exact division, which is the only kind that a CPU has.
            self._build_together(list(kernels), max(options))
            return
        for chosen in options:
            self._build_together([k for k in kernels if k.options == chosen], chosen)

    def _build_together(self, kernels, options):
        sources, cases, helpers = [ASKED], {}, {}
        options += " -w"
        if self.is_quick and self.is_cpu:
            # PoCL optimizes at the first launch whatever the options say.
            sources.append("#pragma clang optimize off")
            options += " -cl-opt-disable"
        for number, kernel in enumerate(kernels):
            source = _renamed(kernel.source, f"k{number}_", helpers)
            if self.is_cpu and not re.search(r"\blocal |barrier\(", source):
                cases[number] = f"case {number}: {_dispatch(source)}; break;"
                source = _as_function(source)
            sources += ["#pragma OPENCL FP_CONTRACT ON", source]  # As at the start of a file.
        sources += ["kernel void dispatcher(global uchar* heap) {", f"Asked asked = {{{ASK}}};"]
        sources += [f"switch (*(global int*)(heap + {ERRORS})) {{", *cases.values(), "}}"]
        with warnings.catch_warnings(action="ignore"):
            program = cl.Program(self.context, "\n".join(sources)).build(options, cache_dir=False)
            dispatcher = cl.Kernel(program, "dispatcher")
            for k, kernel in enumerate(kernels):
                self.entries[kernel] = (
                    (dispatcher, k) if k in cases else (cl.Kernel(program, f"k{k}_program"), None)
                )

    def _prepare(self, run, page):
        """Gives the kernel with its arguments set, and the buffers that must outlive the launch."""
        kernel, entry = self.entries[run.kernel]
        if entry is not None:
            for k, slot in enumerate([np.int32(entry).tobytes(), *run.slots]):
                if not isinstance(slot, bytes):
                    slot = np.uint64(slot.origin if slot else 0).tobytes()
                page[ERRORS + SLOT * k :][: len(slot)] = list(slot)
            kernel.set_arg(0, self.heap)
            return kernel, None

        ends = {0: ERRORS}
        for array in (slot for slot in run.slots if isinstance(slot, Array)):
            ends[array.origin] = max(ends.get(array.origin, 0), *(end for _, end in array.spans()))
        buffers = {
            start: self.heap.get_sub_region(start, end - start) for start, end in ends.items()
        }
        for k, slot in enumerate(run.slots):
            kernel.set_arg(
                k, slot if isinstance(slot, bytes) else buffers[slot.origin if slot else 0]
            )
        return kernel, buffers

    def launch(self, run, memory):
        """Gives the memory afterwards, and any error, as a work-item and what it Raised."""
        state = [window.copy() for window in memory.before]
        state[0][:ERRORS] = 0
        kernel, _buffers = self._prepare(run, state[0])
        windows = [(start, w) for (start, _), w in zip(memory.windows, state, strict=True)]
        copy = functools.partial(cl.enqueue_copy, self.queue, is_blocking=False)
        events = [copy(self.heap, window, dst_offset=start) for start, window in windows]
        cl.enqueue_nd_range_kernel(self.queue, kernel, run.size, run.local, run.offset)
        events += [copy(window, self.heap, src_offset=start) for start, window in windows]
        cl.wait_for_events(events)
        return state, _read_error(state[0], run)
