#include "algorithms.hpp"
#include "clyth/compiler.hpp"
#include "python.hpp"

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace clyth::python;
  // Kernels are mostly globals, and Python does not promise to destroy those when it exits.
  nb::set_leak_warnings(false);
  find_numpy_types();
  translate_errors();
  bind_queues(module);
  bind_memory(module);
  bind_images(module);
  bind_sorting(module);
  bind_launcher(module);
  bind_algorithms(module);
  bind_folds(module);
  module.attr("__version__") = from_text(clyth::version());
}
