// clyth's C++ exceptions and warnings, as Python's.
#include "clyth/kernel.hpp"
#include "python.hpp"

namespace clyth::python {
namespace {

nb::object our_class(const char* name) { return nb::module_::import_("clyth._errors").attr(name); }

nb::object builtin_class(const std::string& name) {
  return nb::getattr(nb::module_::import_("builtins"), name.c_str(), PyExc_RuntimeError);
}

nb::object without_newline(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  return from_text(text);
}

std::string message_and_hint(const Diagnostic& diagnostic) {
  return diagnostic.message + (diagnostic.hint.empty() ? "" : "\nhint: " + diagnostic.hint);
}

/// Python shows the exception's name itself, so this starts with what follows the name.
nb::object message_of(const KernelError& error) {
  Diagnostic place = error.diagnostic();
  std::string message = std::exchange(place.message, "raised here");
  if (message.starts_with(error.exception())) {
    message.erase(0, message.find(' ') + 1);  // the name, and a colon if there is any text
  }
  return without_newline(message + '\n' + place.render());
}

nb::object located(nb::object error, const Location& location) {
  if (!location.file.empty()) error.attr("filename") = from_text(location.file);
  if (location.line > 0) error.attr("lineno") = location.line;
  return error;
}

/// A function of Python's own library is compiled as any other. If it is refused, the line to
/// change is the user's call of it.
CompileError at_users_line(const CompileError& error) {
  const auto is_users = [](const Location& location) {
    return !nb::cast<bool>(call_python("clyth._errors", "is_standard", from_text(location.file)));
  };
  std::vector<Diagnostic> diagnostics = error.diagnostics();
  for (Diagnostic& diagnostic : diagnostics) {
    std::vector<Note>& notes = diagnostic.notes;
    const auto call = std::ranges::find_if(notes, is_users, &Note::location);
    if (is_users(diagnostic.location) || call == notes.end()) continue;
    Note reason{std::exchange(diagnostic.message,
                              "this function of Python's library is not available in kernels"),
                std::exchange(diagnostic.location, call->location)};
    diagnostic.hint = "write it as a function of your own, or compute it on the host";
    notes.erase(notes.begin(), call + 1);
    notes.push_back(std::move(reason));
  }
  return CompileError(std::move(diagnostics));
}

/// Rethrows an exception that is not clyth's.
nb::object to_python(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const CompileError& refusal) {
    const CompileError error = at_users_line(refusal);
    return located(our_class("CompileError")(without_newline(error.what())),
                   error.diagnostics().front().location);
  } catch (const ArgumentError& error) {
    return builtin_class(error.exception())(from_text(message_and_hint(error.diagnostic())));
  } catch (const KernelError& error) {
    const nb::object message = message_of(error);
    const nb::object raised =
        call_python("clyth._errors", "kernel_error", from_text(error.exception()), message,
                    from_text(error.diagnostic().location.file));
    raised.attr("work_item") = from_shape({error.work_item().begin(), error.work_item().end()});
    return located(raised, error.diagnostic().location);
  } catch (const MemoryError& error) {
    return our_class("DeviceMemoryError")(from_text(error.what()));
  } catch (const DeviceError& error) {
    return our_class("DeviceError")(from_text(error.what()));
  }
}

/// To whatever `sys.stdout` is now, which a notebook or a test may have replaced.
void print(std::string_view text) {
  const nb::gil_scoped_acquire gil;
  if (!gil) return;  // the interpreter is shutting down
  call_python("builtins", "print", from_text(text), nb::arg("end") = "", nb::arg("flush") = true);
}

}  // namespace

void warn(const Diagnostic& warning) {
  const nb::gil_scoped_acquire gil;
  if (!gil) return;  // the interpreter is shutting down
  // A queue's destructor warns, and may run while an exception is on its way up.
  std::optional<nb::error_scope> pending;
  if (PyErr_Occurred() != nullptr) pending.emplace();
  call_python("clyth._errors", "warn", from_text(message_and_hint(warning)),
              from_text(warning.location.file), warning.location.line);
}

void raise(PyObject* exception, const std::string& message) {
  PyErr_SetObject(exception, from_text(message).ptr());
  throw nb::python_error();
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    const nb::object error = to_python(thrown);
    PyErr_SetObject(error.type().ptr(), error.ptr());
  });
  set_warning_handler(warn);
  set_output_handler(print);
}

}  // namespace clyth::python
