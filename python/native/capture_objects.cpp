// The snapshots of classes, instances and tables.
#include <algorithm>
#include <span>

#include "capture.hpp"

namespace clyth::python {
namespace {

using Kind = Snapshot::Kind;

PyTypeObject* as_type(PyObject* cls) { return reinterpret_cast<PyTypeObject*>(cls); }

Class::Form to_form(std::string_view name) {
  if (name == "named tuple") return Class::Form::NamedTuple;
  if (name == "structure") return Class::Form::Structure;
  return name == "enum" ? Class::Form::Enum : Class::Form::Plain;
}

}  // namespace

/// A class's own attributes, which are taken and compared as globals are.
class Capture::Members final : public Environment {
 public:
  Members(Capture& capture, PyObject* cls) : capture_(capture), cls_(cls) {}

  std::optional<Constant> find(std::string_view name) override {
    const nb::gil_scoped_acquire gil;
    if (!gil) throw Error("Python is shutting down");
    const Snapshot* value = capture_.take_entry(
        dict(),
        name, [&](nb::handle live) -> auto& { return capture_.take_member(cls_, name, live); });
    return value != nullptr ? value->constant : std::nullopt;
  }

  /// Only methods and the like. The compiler looks at all that is listed, and a counter that it has
  /// seen would have the kernel compiled again at each change.
  std::vector<std::string> names() override {
    const nb::gil_scoped_acquire gil;
    if (!gil) return {};
    std::vector<std::string> all;
    for (const auto [name, value] : nb::borrow<nb::dict>(dict())) {
      if (PyUnicode_Check(name.ptr()) && Py_TYPE(value.ptr())->tp_descr_get != nullptr)
        all.push_back(to_text(name));
    }
    return all;
  }

 private:
  [[nodiscard]] PyObject* dict() const {
#if PY_VERSION_HEX >= 0x030C0000
    return nb::steal(PyType_GetDict(as_type(cls_))).ptr();  // the class keeps it
#else
    return as_type(cls_)->tp_dict;
#endif
  }

  Capture& capture_;
  PyObject* cls_;
};

const Snapshot& Capture::take_member(nb::handle cls, std::string_view name, nb::handle value) {
  const nb::object meaning = call_python("clyth._classes", "member", cls, from_text(name), value);
  const std::string form = to_text(meaning[0]);
  if (form == "itself") return take(value);
  std::optional<Constant> constant;
  Path path;
  if (form == "other") constant = pin(meaning[1], path);
  if (form == "provided") constant = Constant::provided(to_text(meaning[1]));
  if (form == "opaque") constant = Constant::opaque(to_text(meaning[1]));
  return snapshots_.emplace_back(Snapshot{Kind::Object, std::move(constant), hold(value)});
}

Constant Capture::pin(nb::handle value, Path& path) {
  const Snapshot& snapshot = take(value, path);
  pinned_.push_back({hold(value), &snapshot});
  return *snapshot.constant;
}

Constant Capture::take_class(nb::handle cls, Path& path) {
  resolution_orders_.emplace_back(hold(cls), hold(as_type(cls.ptr())->tp_mro));
  const nb::object facts = call_python("clyth._classes", "describe", cls);
  const auto flag = [](nb::handle owner, const char* name) {
    return nb::cast<bool>(owner.attr(name));
  };
  Class described{.name = to_text(facts.attr("name")),
                  .form = to_form(to_text(facts.attr("form"))),
                  .members = lend(std::make_unique<Members>(*this, cls.ptr())),
                  .is_dataclass = flag(facts, "is_dataclass"),
                  .is_frozen = flag(facts, "is_frozen"),
                  .is_int = flag(facts, "is_int"),
                  .is_flag = flag(facts, "is_flag"),
                  .exception = to_text(facts.attr("exception"))};
  for (const nb::handle base : facts.attr("ancestors"))
    described.ancestors.push_back(*take(base, path).constant);
  for (const nb::handle field : facts.attr("fields")) {
    Class::Field& added = described.fields.emplace_back(
        Class::Field{.name = to_text(field.attr("name")),
                     .is_factory = flag(field, "is_factory"),
                     .init = flag(field, "init"),
                     .compare = flag(field, "compare"),
                     .keyword_only = flag(field, "keyword_only"),
                     .ctype = take(field.attr("ctype"), path).constant,
                     .repr = flag(field, "repr")});
    for (const nb::handle value : field.attr("default")) added.fallback = pin(value, path);
  }
  for (const nb::handle entry : facts.attr("enumerators"))
    described.enumerators.emplace_back(to_text(entry[0]), pin(entry[1], path));
  return Constant::of_class(described);
}

const Snapshot& Capture::take_dict(nb::handle dict, Path& path) {
  Snapshot& snapshot = snapshots_.emplace_back();
  for (const nb::handle entry : nb::list(dict.attr("items")()))
    snapshot.named.push_back({hold(entry[0]), &take(entry[1], path)});
  snapshot.kind = Kind::Dict;
  return snapshot;
}

void Capture::take_state(Snapshot& snapshot, nb::handle value, Path& path) {
  snapshot.object = hold(value.type());
  if (PyTuple_Check(value.ptr())) {
    for (const nb::handle item : nb::borrow<nb::tuple>(value))
      snapshot.items.push_back(&take(item, path));
    snapshot.kind = Kind::Sequence;
  } else if (PyObject_CheckBuffer(value.ptr()) != 0) {
    snapshot.contents = Contents::of(value.ptr());
    snapshot.kind = Kind::Buffer;
  } else {
    for (const nb::handle reader : call_python("clyth._groups", "readers", value)) {
      const nb::object part = read(reader.ptr(), value.ptr());
      const bool is_names = part.is_valid() && PyDict_CheckExact(part.ptr());
      snapshot.named.push_back({hold(reader), !part.is_valid() ? nullptr
                                              : is_names       ? &take_dict(part, path)
                                                               : &take(part, path)});
    }
    snapshot.kind = Kind::State;
  }
}

void Capture::take_group(Snapshot& snapshot, nb::handle value, nb::handle group, Path& path) {
  Unpacked unpacked{to_group_kind(to_text(group[0]))};
  Snapshot state;
  take_state(state, value, path);
  for (const nb::handle item : group[1])
    unpacked.items.emplace_back(to_text(item[0]), *take(item[1], path).constant);
  const bool has_identity = unpacked.kind == Group::Kind::Instance && state.kind == Kind::State;
  if (has_identity) state.only = hold(value);
  state.constant = pack(unpacked, has_identity ? value.ptr() : nullptr);
  if (state.kind == Kind::Buffer && !state.contents.bytes)
    state.constant = Constant::opaque("this record: pass it as an argument");
  snapshot = std::move(state);
}

void Capture::take_descriptor(Snapshot& snapshot, nb::handle value, Path& path) {
  take_state(snapshot, value, path);
  std::vector<Constant> functions;
  for (const Snapshot::Named& part : snapshot.named) functions.push_back(*part.value->constant);
  snapshot.constant = Constant::descriptor(to_text(value.type().attr("__name__")), functions);
}

void Capture::take_table(Snapshot& snapshot, nb::handle array, Path& path) {
  take_state(snapshot, array, path);
  const Contents& contents = snapshot.contents;
  const nb::object problem =
      call_python("clyth._classify", "why_no_table", array, contents.bytes.has_value());
  snapshot.constant = !problem.is_none()
                          ? Constant::opaque(to_text(problem))
                          : Constant::array(to_dtype(array.attr("dtype")).scalar, contents.shape,
                                            std::as_bytes(std::span(*contents.bytes)), name_);
}

}  // namespace clyth::python
