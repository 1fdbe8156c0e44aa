#include "snapshot.hpp"

#include <algorithm>
#include <span>
#include <string_view>

namespace clyth::python {
namespace {

/// An object's buffer, if it has one.
class Exported {
 public:
  explicit Exported(PyObject* live)
      : is_open_(PyObject_GetBuffer(live, &view_, PyBUF_FULL_RO) == 0) {
    if (!is_open_) PyErr_Clear();
  }
  Exported(const Exported&) = delete;
  ~Exported() {
    if (is_open_) PyBuffer_Release(&view_);
  }

  [[nodiscard]] std::string_view format() const { return is_open_ ? view_.format : ""; }
  [[nodiscard]] std::span<const Py_ssize_t> shape() const {
    return {view_.shape, is_open_ ? static_cast<std::size_t>(view_.ndim) : 0};
  }
  [[nodiscard]] bool is_readable() const {
    return is_open_ && view_.len <= Contents::kMostBytes && format() != "O";
  }
  /// In C order. They are copied to `room` if they do not lie so.
  std::string_view bytes(std::string& room) {
    const auto size = static_cast<std::size_t>(view_.len);
    if (PyBuffer_IsContiguous(&view_, 'C') != 0) return {static_cast<const char*>(view_.buf), size};
    room.resize(size);
    if (PyBuffer_ToContiguous(room.data(), &view_, view_.len, 'C') != 0) throw nb::python_error();
    return room;
  }

 private:
  Py_buffer view_{};
  bool is_open_;
};

/// `live` is a tuple or a list, or null for an empty one.
bool same_items(const std::vector<const Snapshot*>& seen, PyObject* live) {
  if (live == nullptr) return seen.empty();
  if (PySequence_Fast_GET_SIZE(live) != std::ssize(seen)) return false;
  return std::equal(seen.begin(), seen.end(), PySequence_Fast_ITEMS(live), same);
}

bool same_captures(const Snapshot& seen, PyObject* live) {
  if (!same_items(seen.items, PyFunction_GET_DEFAULTS(live))) return false;
  PyObject* const keywords = PyFunction_GET_KW_DEFAULTS(live);
  if ((keywords != nullptr ? PyDict_GET_SIZE(keywords) : 0) != std::ssize(seen.named)) {
    return false;
  }
  for (const auto& [name, value] : seen.named) {
    if (!same(value, PyDict_GetItem(keywords, name))) return false;
  }
  for (Py_ssize_t i = 0; i < std::ssize(seen.cells); ++i) {
    PyObject* const cell = PyTuple_GET_ITEM(PyFunction_GET_CLOSURE(live), i);
    if (!same(seen.cells[i].value, PyCell_GET(cell))) return false;
  }
  return true;
}

bool same_function(const Snapshot& seen, PyObject* live) {
  if (!PyFunction_Check(live) || PyFunction_GET_CODE(live) != seen.object ||
      PyFunction_GET_GLOBALS(live) != seen.globals) {
    return false;
  }
  if (seen.visiting != nullptr) return seen.visiting == live;
  seen.visiting = live;
  const bool result = same_captures(seen, live);
  seen.visiting = nullptr;
  return result;
}

bool same_state(const std::vector<Snapshot::Named>& seen, PyObject* live) {
  return std::ranges::all_of(seen, [&](const Snapshot::Named& part) {
    return same(part.value, read(part.name, live).ptr());
  });
}

bool same_dict(const std::vector<Snapshot::Named>& seen, PyObject* live) {
  if (!PyDict_CheckExact(live) || PyDict_GET_SIZE(live) != std::ssize(seen)) return false;
  Py_ssize_t position = 0;
  return std::ranges::all_of(seen, [&](const Snapshot::Named& entry) {
    PyObject* name = nullptr;
    PyObject* value = nullptr;
    PyDict_Next(live, &position, &name, &value);
    const bool is_named =
        name == entry.name || (PyUnicode_Check(name) && PyUnicode_Check(entry.name) &&
                               PyUnicode_Compare(name, entry.name) == 0);
    return is_named && entry.value->matches(value);
  });
}

}  // namespace

bool same(const Snapshot* seen, PyObject* live) {
  return seen != nullptr && live != nullptr ? seen->matches(live)
                                            : seen == nullptr && live == nullptr;
}

nb::object read(PyObject* descriptor, PyObject* live) {
  PyObject* const value =
      Py_TYPE(descriptor)
          ->tp_descr_get(descriptor, live, reinterpret_cast<PyObject*>(Py_TYPE(live)));
  if (value == nullptr) PyErr_Clear();
  return nb::steal(value);
}

Contents Contents::of(PyObject* live) {
  Exported buffer(live);
  Contents contents{std::string(buffer.format()), {buffer.shape().begin(), buffer.shape().end()}};
  std::string room;
  if (buffer.is_readable()) contents.bytes = buffer.bytes(room);
  return contents;
}

bool Contents::matches(PyObject* live) const {
  Exported buffer(live);
  if (buffer.format() != format || !std::ranges::equal(buffer.shape(), shape)) return false;
  std::string room;
  return buffer.is_readable() == bytes.has_value() && (!bytes || buffer.bytes(room) == *bytes);
}

bool Snapshot::matches(PyObject* live) const {
  if (live == frozen) return true;
  if (only != nullptr && live != only) return false;
  auto* const type = reinterpret_cast<PyObject*>(Py_TYPE(live));
  switch (kind) {
    case Kind::Never: return false;
    case Kind::Object: return live == object;
    case Kind::Instance: return type == object;
    case Kind::Number: return to_number(live) == number;
    case Kind::String: return PyUnicode_CheckExact(live) && PyUnicode_Compare(live, frozen) == 0;
    case Kind::Sequence: return type == object && same_items(items, live);
    case Kind::Function: return same_function(*this, live);
    case Kind::State: return type == object && same_state(named, live);
    case Kind::Dict: return same_dict(named, live);
    case Kind::Buffer: return type == object && contents.matches(live);
    case Kind::Kernel: return live == object && items.front()->matches(function);
  }
  return false;
}

}  // namespace clyth::python
