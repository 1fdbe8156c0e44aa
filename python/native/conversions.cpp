// Numbers, shapes and text, between Python's objects and the compiler's.
#include <algorithm>
#include <array>
#include <vector>

#include "python.hpp"

namespace clyth::python {
namespace {

/// In the order of Scalar.
constexpr std::array<std::string_view, 14> kScalarNames{
    "bool",  "int8",   "uint8",   "int16",   "uint16",  "int32",     "uint32",
    "int64", "uint64", "float32", "float64", "float16", "complex64", "complex128"};

/// NumPy's types live as long as the process, so these are plain pointers.
struct NumpyTypes {
  PyObject* ndarray = nullptr;
  std::vector<std::pair<PyObject*, Scalar>> scalars;  ///< In the order of Scalar, then the twins.
} numpy;

std::optional<Number> to_integer(PyObject* object) {
  int overflow = 0;
  const std::int64_t value = PyLong_AsLongLongAndOverflow(object, &overflow);
  if (overflow == 0) return Number::python_int(value);
  const std::uint64_t bits = PyLong_AsUnsignedLongLong(object);
  if (PyErr_Occurred() == nullptr) {
    return Number{Scalar::UInt64, true, static_cast<std::int64_t>(bits)};
  }
  PyErr_Clear();
  return {};
}

/// NumPy works out a dtype's name in Python, which takes longer than a launch.
Scalar scalar_of(nb::handle dtype) {
  const nb::object type = dtype.attr("type");
  for (const auto& [known, scalar] : numpy.scalars) {
    if (known == type.ptr()) return scalar;
  }
  return to_scalar(to_text(dtype.attr("name")));
}

}  // namespace

void find_numpy_types() {
  const nb::module_ module = nb::module_::import_("numpy");
  const auto find = [&](std::string_view name) {
    return nb::getattr(module, from_text(name)).release().ptr();
  };
  numpy.ndarray = find("ndarray");
  for (const std::string_view name : kScalarNames) {
    numpy.scalars.emplace_back(find(name), to_scalar(name));
  }
  numpy.scalars.emplace_back(find("longlong"), Scalar::Int64);
  numpy.scalars.emplace_back(find("ulonglong"), Scalar::UInt64);
}

bool is_ndarray(nb::handle object) { return object.type().ptr() == numpy.ndarray; }

std::string to_text(nb::handle text) {
  const auto bytes =
      nb::steal<nb::bytes>(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  if (!bytes.is_valid()) throw nb::python_error();
  return {bytes.c_str(), bytes.size()};
}

nb::object from_text(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal(decoded);
}

Scalar to_scalar(std::string_view name) {
  const auto* found = std::ranges::find(kScalarNames, name);
  if (found == kScalarNames.end()) raise(PyExc_TypeError, "kernels have no " + std::string(name));
  return static_cast<Scalar>(found - kScalarNames.begin());
}

std::string_view from_scalar(Scalar scalar) {
  return kScalarNames[static_cast<std::size_t>(scalar)];
}

DType to_dtype(nb::handle dtype, std::string name) {
  const nb::object names = dtype.attr("names");
  if (names.is_none()) {
    const Shape lanes = to_shape(dtype.attr("shape"));
    return {scalar_of(dtype.attr("base")), lanes.empty() ? 1 : static_cast<int>(lanes[0])};
  }
  Record record{std::move(name), {}, nb::cast<int>(dtype.attr("itemsize"))};
  const nb::object fields = dtype.attr("fields");
  for (const nb::handle key : names) {
    const nb::object field = fields[key];
    Field& added =
        record.fields.emplace_back(Field{.name = to_text(key), .offset = nb::cast<int>(field[1])});
    nb::object type = field[0];
    for (; !type.attr("subdtype").is_none(); type = type.attr("base")) {
      for (const std::int64_t extent : to_shape(type.attr("shape"))) added.shape.push_back(extent);
    }
    if (type.attr("names").is_none() &&
        std::ranges::count(kScalarNames, to_text(type.attr("name"))) == 0) {
      raise(PyExc_TypeError, "the field '" + added.name + "' is " + to_text(nb::str(type)) +
                                 ", which kernels do not have");
    }
    added.dtype = to_dtype(type);
  }
  try {
    return record_dtype(std::move(record));
  } catch (const Error& error) {
    raise(PyExc_TypeError, error.what());
  }
}

DType to_element(nb::handle type) {
  const bool is_named = !nb::getattr(type, "structure", nb::none()).is_none();
  return to_dtype(type.attr("dtype"), is_named ? to_text(type.attr("name")) : "");
}

nb::object from_dtype(DType dtype) {
  const auto make = [](nb::handle description) {
    return call_python("numpy", "dtype", description);
  };
  if (dtype.record == nullptr) {
    const nb::object scalar = from_text(from_scalar(dtype.scalar));
    return make(dtype.lanes == 1 ? scalar : nb::make_tuple(scalar, from_shape({dtype.lanes})));
  }
  nb::list names;
  nb::list formats;
  nb::list offsets;
  for (const Field& field : dtype.record->fields) {
    names.append(from_text(field.name));
    formats.append(nb::make_tuple(from_dtype(field.dtype), from_shape(field.shape)));
    offsets.append(field.offset);
  }
  nb::dict description;
  description["names"] = names;
  description["formats"] = formats;
  description["offsets"] = offsets;
  description["itemsize"] = dtype.size();
  return make(description);
}

std::optional<Number> to_number(nb::handle object) {
  PyObject* const raw = object.ptr();
  if (PyFloat_CheckExact(raw)) return Number::python_float(PyFloat_AS_DOUBLE(raw));
  if (PyLong_CheckExact(raw)) return to_integer(raw);
  if (PyBool_Check(raw)) return Number::python_bool(raw == Py_True);
  if (PyComplex_CheckExact(raw)) {
    return Number::python_complex(PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw));
  }
  for (const auto& [type, scalar] : numpy.scalars) {
    if (object.type().ptr() != type) continue;
    Py_buffer view;
    if (PyObject_GetBuffer(raw, &view, PyBUF_SIMPLE) != 0) throw nb::python_error();
    const Number number = Number::load(scalar, view.buf);
    PyBuffer_Release(&view);
    return number;
  }
  return {};
}

nb::object from_number(const Number& number) {
  nb::object value;
  if (number.scalar == Scalar::Bool) {
    value = nb::bool_(number.integer != 0);
  } else if (is_float(number.scalar)) {
    value = nb::float_(number.real);
  } else if (is_complex(number.scalar)) {
    value = nb::steal(PyComplex_FromDoubles(number.real, number.imag));
  } else if (number.scalar == Scalar::UInt64) {
    value = nb::int_(static_cast<std::uint64_t>(number.integer));
  } else {
    value = nb::int_(number.integer);
  }
  if (number.weak) return value;
  return nb::handle(numpy.scalars[static_cast<std::size_t>(number.scalar)].first)(value);
}

Group::Kind to_group_kind(std::string_view name) {
  constexpr std::array kNames{"tuple", "list", "instance", "partial", "method"};
  return static_cast<Group::Kind>(std::ranges::find(kNames, name) - kNames.begin());
}

Shape to_shape(nb::handle sequence) {
  Shape shape;
  for (const nb::handle item : sequence) {
    shape.push_back(PyNumber_AsSsize_t(item.ptr(), PyExc_OverflowError));
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
  }
  return shape;
}

nb::object from_shape(const Shape& shape) {
  nb::list items;
  for (const std::int64_t extent : shape) items.append(extent);
  return nb::tuple(items);
}

}  // namespace clyth::python
