#include "call.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "memory.hpp"

namespace clyth::python {
namespace {

/// Null unless `object` is an initialized instance of the bound class T, or of a subclass.
template <class T>
const T* instance_of(nb::handle object) {
  static auto* const type = reinterpret_cast<PyTypeObject*>(nb::type<T>().ptr());
  return PyObject_TypeCheck(object.ptr(), type) && nb::inst_ready(object) ? nb::inst_ptr<T>(object)
                                                                          : nullptr;
}

/// Objects may share their parts, so a few of them can stand for very many items.
constexpr std::size_t kMostItems = 1 << 16;
constexpr std::size_t kDeepestItem = 100;

/// A long sequence of numbers, which the compiler would take as a constant anyway.
bool is_table(PyObject* sequence) {
  PyObject** const items = PySequence_Fast_ITEMS(sequence);
  const auto size = static_cast<std::size_t>(PySequence_Fast_GET_SIZE(sequence));
  return size > Group::kMostNumbers && std::all_of(items, items + size, [](PyObject* item) {
           return PyFloat_CheckExact(item) || PyLong_CheckExact(item) || PyComplex_CheckExact(item);
         });
}

bool is_plain_constant(nb::handle object) {
  PyObject* const raw = object.ptr();
  return PyFunction_Check(raw) || PyUnicode_CheckExact(raw) || PyType_Check(raw) ||
         PyCFunction_Check(raw) || object.is_none();
}

Shape to_sizes(std::string_view keyword, nb::handle value) {
  Shape sizes;
  if (value.is_none()) return sizes;
  const auto add = [&](nb::handle item) {
    const std::optional<Number> size = to_number(item);
    if (!size || !is_signed(size->scalar)) return false;
    sizes.push_back(size->integer);
    return true;
  };
  PyObject* const raw = value.ptr();
  const bool plain = PyTuple_CheckExact(raw)
                         ? std::all_of(PySequence_Fast_ITEMS(raw),
                                       PySequence_Fast_ITEMS(raw) + PyTuple_GET_SIZE(raw), add)
                         : add(value);
  if (plain && !sizes.empty()) return sizes;
  return to_shape(call_python("clyth._arguments", "sizes", from_text(keyword), value));
}

}  // namespace

Call::Call(const Signature& signature, const nb::tuple& args, const nb::dict& kwargs)
    : signature_(signature) {
  evaluate_pending();
  arguments.reserve(args.size() + kwargs.size());
  objects.reserve(arguments.capacity());
  for (const nb::handle object : args) add(object, {});
  for (const auto [name, value] : kwargs) {
    Py_ssize_t size = 0;
    const char* text = PyUnicode_AsUTF8AndSize(name.ptr(), &size);
    if (text == nullptr) throw nb::python_error();
    const std::string_view keyword(text, size);
    if (!take_option(keyword, value)) add(value, std::string(keyword));
  }
  add_items();
}

void Call::add_items() {
  own_ = arguments.size();
  // NOLINTNEXTLINE(modernize-loop-convert): add() appends to groups_
  for (std::size_t next = 0; next < groups_.size(); ++next) {
    const Pending group = groups_[next];
    const bool has_keywords = PyList_CheckExact(group.items.ptr());
    for (const nb::handle item : group.items) {
      parents_.push_back(group.index);
      add(has_keywords ? nb::handle(item[1]) : item, has_keywords ? to_text(item[0]) : "");
    }
    if (parents_.size() > kMostItems) {
      raise(PyExc_ValueError,
            fmt::format("the arguments of {}() hold more than {} items\nhint: put them in an array",
                        signature_.name, kMostItems));
    }
  }
}

bool Call::is_inside_itself(std::size_t index) const {
  std::size_t depth = 0;
  for (std::size_t outer = index; is_item(outer); ++depth) {
    outer = parents_[outer - own_];
    if (objects[outer] == objects[index]) return true;
  }
  return depth > kDeepestItem;
}

void Call::add_group(std::size_t index, Group::Kind kind, nb::object items) {
  if (is_inside_itself(index)) {
    static const Constant kEndless =
        Constant::opaque("a value that contains itself, or is nested this deeply");
    arguments[index].value = kEndless;
    return;
  }
  arguments[index].value = Group{kind, nb::len(items)};
  groups_.push_back({index, std::move(items)});
}

bool Call::take_option(std::string_view keyword, nb::handle value) {
  if (std::ranges::find(signature_.parameters, keyword) != signature_.parameters.end())
    return false;
  if (keyword == "global_work_size") {
    geometry.global = to_sizes(keyword, value);
  } else if (keyword == "local_work_size") {
    geometry.local = to_sizes(keyword, value);
  } else if (keyword == "global_work_offset") {
    geometry.offset = to_sizes(keyword, value);
  } else if (keyword == "wait_for") {
    for (const nb::handle event : call_python("clyth._arguments", "events", value)) {
      after.push_back(nb::cast<Event>(event));
    }
  } else {
    return false;
  }
  return true;
}

void Call::add(nb::handle object, std::string keyword) {
  const std::size_t index = arguments.size();
  objects.push_back(object.ptr());
  Argument& argument = arguments.emplace_back(Number{});
  argument.keyword = std::move(keyword);

  if (const View* view = instance_of<View>(object); view != nullptr && view->array) {
    argument.value = *view->array;
  } else if (is_ndarray(object)) {
    add_host_array(index, object, 1);
  } else if (const std::optional<Number> number = to_number(object)) {
    argument.value = *number;
  } else if (const auto* shared = instance_of<Shared>(object)) {
    argument.value = *shared;
  } else if (is_plain_constant(object)) {
    constants.push_back(index);
  } else if (const bool is_list = PyList_CheckExact(object.ptr());
             is_list || PyTuple_CheckExact(object.ptr())) {
    if (is_table(object.ptr())) return constants.push_back(index);
    add_group(index, is_list ? Group::Kind::List : Group::Kind::Tuple, nb::tuple(object));
  } else {
    add_unusual(index, object);
  }
}

void Call::add_host_array(std::size_t index, nb::handle ndarray, int lanes) {
  std::string problem =
      "kernels take bool, int8 to uint64, float16 to float64, complex64, complex128 and records of "
      "those";
  try {
    if (host.add(index, ndarray, lanes)) return;
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    problem = to_text(nb::str(error.value()));
  }
  // An object may hold much that the kernel never looks at.
  if (is_item(index)) return constants.push_back(index);
  raise(PyExc_TypeError, fmt::format("{} is an array of {}, and {}", label(index),
                                     to_text(ndarray.attr("dtype").attr("__str__")()), problem));
}

void Call::add_unusual(std::size_t index, nb::handle object) {
  if (const nb::object group = call_python("clyth._groups", "unpack", object); !group.is_none())
    return add_group(index, to_group_kind(to_text(group[0])), group[1]);
  const nb::object adapted =
      call_python("clyth._arguments", "adapt", object, from_text(label(index)), is_item(index));
  const std::string form = to_text(adapted[0]);
  const nb::object value = adapted[1];
  Argument& argument = arguments[index];
  if (form == "host") {
    add_host_array(index, value, nb::cast<int>(adapted[2]));
  } else if (form == "foreign") {
    argument.value = nb::cast<const View&>(value).array.value();
    foreign.emplace_back(index, adapted[2]);
  } else if (form == "device") {
    argument.value = nb::cast<const View&>(value).array.value();
  } else if (form == "image") {
    argument.value = nb::cast<const Image&>(value);
  } else if (form == "host image") {
    const ImageType type = ImageType::named(to_text(value)).value();
    host_images_.emplace_back(index, ArrayLayout{.dtype = {type.pixel, 4},
                                                 .shape = to_shape(adapted[2]),
                                                 .allocation = nb::cast<std::uintptr_t>(adapted[3]),
                                                 .image = type});
  } else if (form == "number") {
    argument.value = to_number(value).value();
  } else if (form == "vector") {
    VectorValue vector;
    for (const nb::handle lane : value) vector.lanes.push_back(to_number(lane).value());
    argument.value = std::move(vector);
  } else {
    constants.push_back(index);
  }
}

std::string Call::path(std::size_t argument) const {
  const std::string& keyword = arguments[argument].keyword;
  if (!is_item(argument)) {
    const bool has_position = keyword.empty() && argument < signature_.positional;
    return has_position ? signature_.parameters[argument] : keyword;
  }
  const std::size_t parent = parents_[argument - own_];
  const std::size_t first = std::ranges::lower_bound(parents_, parent) - parents_.begin();
  return name_of_item(path(parent), argument - own_ - first, keyword);
}

std::string Call::label(std::size_t argument) const {
  const std::string name = path(argument);
  if (name.empty()) return fmt::format("argument {} of {}()", argument + 1, signature_.name);
  return fmt::format("argument '{}' of {}()", name, signature_.name);
}

std::vector<CallArgument> Call::describe() const {
  std::vector<CallArgument> described = clyth::describe(arguments);
  host.describe(described);
  for (const auto& [index, layout] : host_images_) described[index].value = layout;
  return described;
}

void Call::check_overlap(const Plan& plan) const {
  const auto pair = host.lost_overlap(plan.access);
  if (!pair) return;
  raise(
      PyExc_ValueError,
      fmt::format("{} is misaligned or byte-swapped, so the kernel would get a copy, but it "
                  "shares memory with {} and one of them is written\nhint: pass a copy of the one "
                  "that is only read",
                  label(pair->first), label(pair->second)));
}

}  // namespace clyth::python
