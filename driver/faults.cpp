// From a check in the IR to the exception that the user sees.
#include <fmt/core.h>

#include "driver/pipeline.hpp"

namespace clyth {

std::vector<FaultSite> driver::describe_sites(const Legal& legal) {
  std::vector<FaultSite> sites;
  for (const codegen::Site& site : legal.sites) {
    const ir::Fault& fault = legal.program.faults[site.fault];
    sites.push_back({fault.exception, fault.message, site.value_types, fault.span.location()});
    for (const auto& caller : fault.callers) sites.back().calls.push_back(ir::caller_note(caller));
  }
  return sites;
}

KernelError make_kernel_error(const Variant& variant, const FaultRecord& record, int dimensions) {
  const FaultSite& site = variant.sites.at(record.site - 1);
  std::string text = site.message[0];
  for (std::size_t i = 0; i < site.value_types.size(); ++i) {
    const Scalar scalar = site.value_types[i];
    const Number widened = Number::python_int(record.values[i]);
    std::array<std::byte, sizeof(double)> bits{};
    ir::convert_number(widened, scalar == Scalar::Float32 ? Scalar::UInt32 : Scalar::Int64)
        .store(bits.data());
    text +=
        (is_float(scalar) ? Number::load(scalar, bits.data()) : ir::convert_number(widened, scalar))
            .str();
    text += site.message[i + 1];
  }
  std::string ids = std::to_string(record.work_item[0]);
  for (int d = 1; d < dimensions; ++d) ids += fmt::format(", {}", record.work_item[d]);
  if (dimensions > 1) ids = "(" + ids + ")";
  return {site.exception,
          {.message = fmt::format("{}{}{} (in work-item {})", site.exception,
                                  text.empty() ? "" : ": ", text, ids),
           .location = site.location,
           .notes = site.calls},
          record.work_item};
}

}  // namespace clyth
