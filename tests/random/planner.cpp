// Compiles random programs without building them, so that hunt/ can give a driver many at once.
//
// Each line of input is a request from hunt/compiler.py, and gets a line in answer. Both are JSON.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

#include "clyth/compiler.hpp"
#include "driver/answers.hpp"

namespace {

using namespace clyth;
using nlohmann::json;

CallArgument read_argument(const json& given, DType dtype) {
  if (given.contains("shape")) {
    return {{},
            ArrayLayout{.dtype = dtype,
                        .shape = given["shape"],
                        .strides = given["strides"],
                        .offset = given["offset"],
                        .origin = given["origin"]}};
  }
  const std::vector<std::uint8_t> bytes = given["bytes"];
  Number number = Number::load(dtype.scalar, bytes.data());
  number.weak = given["weak"];
  return {{}, number};
}

json describe(const Slot& slot, const Plan& plan) {
  if (slot.kind == Slot::Kind::Buffer) return slot.argument;
  if (slot.kind == Slot::Kind::Faults) return nullptr;
  if (slot.kind != Slot::Kind::Bytes) throw Error("the hunt has no such argument to give");
  json bytes = json::array();
  for (const std::byte byte : std::span(plan.bytes).subspan(slot.start, slot.size))
    bytes.push_back(static_cast<int>(byte));
  return bytes;
}

json describe(const Variant& variant) {
  json sites = json::array();
  for (const FaultSite& site : variant.sites) {
    json values = json::array();
    for (const Scalar type : site.value_types) values.push_back(name_of(type));
    sites.push_back(
        {{"exception", site.exception}, {"line", site.location.line}, {"values", values}});
  }
  return {{"source", variant.source}, {"options", variant.build_options}, {"sites", sites}};
}

/// One kernel plans every launch, so a later one can take an earlier one's variant.
json plan_launches(const Module& module, const json& request, const Options& options) {
  const KernelDefinition kernel = module.kernel("program", options);
  std::vector<DType> dtypes;
  for (const std::string dtype : request["dtypes"])
    dtypes.push_back(as_dtype(module.evaluate(dtype)).value());

  std::vector<std::shared_ptr<const Variant>> variants;
  json answer{{"variants", json::array()}};
  for (const json& launch : request["launches"]) {
    std::vector<CallArgument> arguments;
    for (const json& argument : launch["arguments"])
      arguments.push_back(read_argument(argument, dtypes[arguments.size()]));
    Plan plan;
    try {
      plan = kernel.plan(arguments, {launch["size"], launch["local"], launch["offset"]},
                         {.is_cpu = request["is_cpu"]});
    } catch (const ArgumentError& error) {
      // The language refuses some overlaps.
      if (error.diagnostic().message.find("lie apart") == std::string::npos) throw;
      answer["plans"].push_back(nullptr);
      continue;
    }

    const auto index = std::ranges::find(variants, plan.variant) - variants.begin();
    if (index == std::ssize(variants)) {
      variants.push_back(plan.variant);
      answer["variants"].push_back(describe(*plan.variant));
    }
    json slots = json::array();
    for (const Slot& slot : plan.slots) slots.push_back(describe(slot, plan));
    answer["plans"].push_back({{"variant", index},
                               {"slots", slots},
                               {"size", plan.global},
                               {"local", plan.local},
                               {"offset", plan.offset}});
  }
  return answer;
}

json translate_ahead(const Module& module, const json& request) {
  TranslationUnit unit{module.kernel("program")};
  for (const std::string type : request["types"])
    unit.arguments.emplace_back(unit.kernel.parameters()[unit.arguments.size()],
                                module.evaluate(type));
  const Translation translation =
      translate({&unit, 1}, {.checked = request["checked"], .manifest = true});
  return {{"source", translation.source}, {"manifest", translation.manifest}};
}

json answer(const json& request) {
  const Module module = Module::from_string(request["source"], "program.py");
  if (request["form"] == "translated") return translate_ahead(module, request);
  return plan_launches(module, request,
                       {.checked = request["checked"].get<bool>(),
                        .optimize = request["form"] == "optimized",
                        .tuning = Tuning::parse(request["tuning"].get<std::string>())});
}

}  // namespace

int main() {
  std::ios::sync_with_stdio(false);
  for (std::string line; std::getline(std::cin, line);) {
    try {
      std::cout << answer(json::parse(line)) << '\n';
    } catch (const std::exception& error) {
      std::cout << json{{"error", error.what()}} << '\n';
    }
  }
}
