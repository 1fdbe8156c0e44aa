#include "capture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "clyth/compiler.hpp"

namespace clyth::python {
namespace {

using Kind = Snapshot::Kind;
using NamedConstants = std::vector<std::pair<std::string, Constant>>;

constexpr std::size_t kDeepestValue = 100;
/// The compiler's own limit on the items in a value. An instance's are taken twice.
constexpr std::size_t kMostItems = 1 << 20;
constexpr std::size_t kHeaviestValue = 2 * kMostItems;

bool is_too_long(PyObject* live) {
  return (PyTuple_Check(live) || PyList_Check(live)) &&
         std::cmp_greater(PySequence_Fast_GET_SIZE(live), kMostItems);
}

nb::list items_of(nb::handle dict) {
  return dict.is_none() ? nb::list() : nb::list(dict.attr("items")());
}

}  // namespace

/// The names of a module, or those that a function sees. A function's cells were all taken with
/// it, so this serves any other function that its snapshot matches.
class Capture::Names final : public Environment {
 public:
  Names(Capture& capture, PyObject* globals, const Snapshot* function)
      : capture_(capture), globals_(globals), function_(function) {}

  std::optional<Constant> find(std::string_view name) override {
    const nb::gil_scoped_acquire gil;
    if (!gil) throw Error("Python is shutting down");
    for (const auto& cell : cells()) {
      if (to_text(cell.name) != name) continue;
      if (cell.value != nullptr) return cell.value->constant;
      return Constant::opaque(fmt::format("'{}', which is not assigned yet", name));
    }
    const Snapshot* value = capture_.take_global(globals_, name);
    return value != nullptr ? value->constant : std::nullopt;
  }

  std::vector<std::string> names() override {
    std::vector<std::string> all;
    const nb::gil_scoped_acquire gil;
    if (!gil) return all;
    for (const auto& cell : cells()) all.push_back(to_text(cell.name));
    for (const nb::handle name : nb::borrow<nb::dict>(globals_).keys()) {
      if (PyUnicode_Check(name.ptr())) all.push_back(to_text(name));
    }
    return all;
  }

 private:
  [[nodiscard]] std::span<const Snapshot::Named> cells() const {
    if (function_ == nullptr) return {};
    return function_->cells;
  }

  Capture& capture_;
  PyObject* globals_;
  const Snapshot* function_;
};

Capture::Capture() = default;
Capture::~Capture() = default;

const Snapshot& Capture::take(nb::handle value) {
  Path path;
  return take(value, path);
}

const Snapshot& Capture::take_kernel(nb::handle function) {
  call_python("clyth._source", "find", function);
  Snapshot& snapshot = snapshots_.emplace_back();
  Path path{{function.ptr(), &snapshot}};
  weight_ = 0;
  take_function(snapshot, function, call_python("clyth._values", "annotations_of", function), path);
  return snapshot;
}

const Snapshot* Capture::take_global(PyObject* globals, std::string_view name) {
  return take_entry(
      globals, name, [&](nb::handle live) -> auto& { return take(live); });
}

const Snapshot* Capture::take_entry(PyObject* dict, std::string_view name,
                                    const std::function<const Snapshot&(nb::handle)>& take_value) {
  PyObject* interned = from_text(name).release().ptr();
  PyUnicode_InternInPlace(&interned);
  const nb::object key = nb::steal(interned);
  for (const Global& known : globals_) {
    if (known.globals == dict && known.name == interned) return known.value;
  }
  const nb::object live = nb::borrow(PyDict_GetItem(dict, interned));
  name_ = name;
  const Snapshot* value = live.is_valid() ? &take_value(live) : nullptr;
  globals_.push_back({dict, hold(key), value});
  return value;
}

bool Capture::globals_match() const {
  return std::ranges::all_of(globals_,
                             [](const Global& global) {
                               return same(global.value,
                                           PyDict_GetItem(global.globals, global.name));
                             }) &&
         std::ranges::all_of(pinned_,
                             [](const auto& pin) { return pin.value->matches(pin.name); }) &&
         std::ranges::all_of(resolution_orders_, [](const auto& entry) {
           return reinterpret_cast<PyTypeObject*>(entry.first)->tp_mro == entry.second;
         });
}

const Snapshot& Capture::take(nb::handle value, Path& path) {
  PyObject* const live = value.ptr();
  const auto outer = std::ranges::find(path, live, &Path::value_type::first);
  if (outer != path.end() && outer->second->constant) return *outer->second;
  if (path.empty()) weight_ = 0;
  const bool is_too_large = weight_ > kHeaviestValue || is_too_long(live);
  if (const Snapshot* known = is_too_large ? nullptr : find_taken(live)) {
    weight_ += known->weight;
    return *known;
  }

  const std::size_t before = weight_++;
  Snapshot& snapshot = snapshots_.emplace_back();
  if (outer != path.end()) {
    snapshot = {Kind::Object, Constant::opaque("a value that contains itself"), hold(value)};
  } else if (is_too_large) {
    const std::string what = fmt::format("a value that holds more than {} items", kMostItems);
    snapshot = {Kind::Object, Constant::opaque(what), hold(value)};
  } else if (path.size() > kDeepestValue) {
    snapshot = {Kind::Object, Constant::opaque("a value that is nested this deeply"), hold(value)};
  } else if (const std::optional<Number> number = to_number(value)) {
    snapshot = {Kind::Number, Constant::number(*number)};
    snapshot.frozen = hold(value);
    snapshot.number = *number;
  } else if (PyUnicode_CheckExact(live)) {
    snapshot = {Kind::String, Constant::string(to_text(value))};
    snapshot.frozen = hold(value);
  } else if (value.is_none()) {
    snapshot = {Kind::Object, Constant::none(), live, live};
  } else {
    path.emplace_back(live, &snapshot);
    if (PyTuple_CheckExact(live) || PyList_CheckExact(live)) {
      take_sequence(snapshot, value, path);
      latest_[live] = &snapshot;
    } else if (PyFunction_Check(live) &&
               call_python("clyth._classify", "provided_name", value).is_none()) {
      take_function(snapshot, value, nb::none(), path);
    } else {
      take_other(snapshot, value, path);
      latest_[live] = &snapshot;
    }
    path.pop_back();
  }
  if (snapshot.kind != Kind::Object) snapshot.weight = weight_ - before;
  return snapshot;
}

const Snapshot* Capture::find_taken(PyObject* live) const {
  if (const auto seen = latest_.find(live); seen != latest_.end() && seen->second->matches(live))
    return seen->second;
  if (!PyFunction_Check(live)) return nullptr;
  // One function gets one Constant, so that `is` holds for it and it is compiled once.
  const auto known =
      std::ranges::find_if(functions_, [&](const Snapshot* taken) { return taken->matches(live); });
  return known != functions_.end() ? *known : nullptr;
}

void Capture::take_sequence(Snapshot& snapshot, nb::handle value, Path& path) {
  const bool is_tuple = PyTuple_CheckExact(value.ptr());
  bool frozen = is_tuple;
  std::vector<Constant> constants;
  // A copy, since taking an item may let another thread change a list.
  for (const nb::handle item : nb::tuple(value)) {
    const Snapshot& taken = take(item, path);
    snapshot.items.push_back(&taken);
    constants.push_back(*taken.constant);
    frozen = frozen && taken.frozen != nullptr;
  }
  snapshot.constant = is_tuple ? Constant::tuple(constants) : Constant::list(constants);
  snapshot.object = value.type().ptr();
  if (frozen) snapshot.frozen = hold(value);
  snapshot.kind = Kind::Sequence;
}

void Capture::take_function(Snapshot& snapshot, nb::handle function, nb::handle annotations,
                            Path& path) {
  const nb::object code = function.attr("__code__");
  snapshot.object = hold(code);
  snapshot.globals = hold(PyFunction_GET_GLOBALS(function.ptr()));

  NamedConstants defaults;
  for (const nb::handle entry : call_python("clyth._values", "positional_defaults", function)) {
    snapshot.items.push_back(&take(entry[1], path));
    defaults.emplace_back(to_text(entry[0]), *snapshot.items.back()->constant);
  }
  for (const nb::handle entry : items_of(function.attr("__kwdefaults__"))) {
    const Snapshot& value = take(entry[1], path);
    snapshot.named.push_back({hold(entry[0]), &value});
    defaults.emplace_back(to_text(entry[0]), *value.constant);
  }
  NamedConstants types;
  for (const nb::handle entry : items_of(annotations)) {
    types.emplace_back(to_text(entry[0]), *take(entry[1], path).constant);
  }

  // A function with no source is an error only if a kernel calls it.
  const nb::object source = call_python("clyth._source", "find_or_explain", function);
  snapshot.constant =
      PyUnicode_Check(source.ptr())
          ? Constant::opaque(to_text(source))
          : Constant::function({to_text(source[0]), to_text(source[1]), nb::cast<int>(source[2]),
                                nb::cast<int>(source[3])},
                               environment(snapshot.globals, &snapshot), defaults, types);

  // Last, because a cell may hold the function itself.
  const nb::object closure = function.attr("__closure__");
  for (const nb::handle name : code.attr("co_freevars")) {
    const nb::object value =
        nb::borrow(PyCell_GET(PyTuple_GET_ITEM(closure.ptr(), std::ssize(snapshot.cells))));
    name_ = to_text(name);
    snapshot.cells.push_back({hold(name), value.is_valid() ? &take(value, path) : nullptr});
  }
  snapshot.kind = Kind::Function;
  functions_.push_back(&snapshot);
}

void Capture::take_other(Snapshot& snapshot, nb::handle value, Path& path) {
  const nb::object meaning = call_python("clyth._classify", "classify", value);
  const std::string form = to_text(meaning[0]);
  const nb::object detail = meaning[1];
  if (form == "group") return take_group(snapshot, value, detail, path);
  if (form == "descriptor") return take_descriptor(snapshot, value, path);
  if (form == "table") return take_table(snapshot, value, path);
  if (form == "instance") {
    // Only its type is held, so that a large array is freed when the program drops it.
    snapshot = {Kind::Instance, Constant::opaque(to_text(detail)), hold(value.type())};
    return;
  }
  snapshot.object = hold(value);
  if (form == "kernel") {
    snapshot.function = hold(detail);
    snapshot.items = {&take(detail, path)};
    snapshot.constant = snapshot.items.front()->constant;
    snapshot.kind = Kind::Kernel;
    return;
  }
  if (form == "provided") {
    snapshot.constant = Constant::provided(to_text(detail));
  } else if (form == "class") {
    snapshot.constant = take_class(value, path);
  } else if (form == "enum member") {
    snapshot.constant =
        Constant::enum_member(*take(value.type(), path).constant, nb::cast<std::int64_t>(detail));
  } else if (form == "module") {
    snapshot.constant = Constant::module(to_text(detail),
                                         environment(hold(PyModule_GetDict(value.ptr())), nullptr));
  } else if (form == "array type") {
    snapshot.constant = Constant::array_type(to_element(detail[0]), to_shape(detail[1]));
  } else if (form == "record type") {
    snapshot.constant = Constant::dtype(to_element(detail));
  } else if (form == "shared") {
    const auto& shared = nb::cast<const Shared&>(value);
    snapshot.constant = Constant::shared(shared);
  } else if (form == "vector") {
    std::vector<Number> lanes;
    for (const nb::handle lane : detail) lanes.push_back(to_number(lane).value());
    snapshot.constant = Constant::vector(lanes.front().scalar, lanes);
  } else if (form == "expression") {
    snapshot.constant = Module::from_string("").evaluate(to_text(detail));
  } else {
    snapshot.constant = Constant::opaque(to_text(detail));
  }
  snapshot.frozen = snapshot.object;
  snapshot.kind = Kind::Object;
}

std::shared_ptr<Environment> Capture::environment(PyObject* globals, const Snapshot* function) {
  return lend(std::make_unique<Names>(*this, globals, function));
}

std::shared_ptr<Environment> Capture::lend(std::unique_ptr<Environment> names) {
  environments_.push_back(std::move(names));
  // Borrowed. The capture holds constants that refer to it, so owning it would be a cycle.
  return {environments_.back().get(), [](Environment* /*borrowed*/) {}};
}

PyObject* Capture::hold(nb::handle object) {
  references_.append(object);
  return object.ptr();
}

}  // namespace clyth::python
