"""Random programs, run in CPython and in every form that the compiler gives them.

choices -> programs, launches -> a Case -> oracle, compiler, opencl -> examine -> shrink
"""
