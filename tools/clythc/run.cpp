#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "clyth/kernel.hpp"
#include "driver/choices.hpp"
#include "tools/clythc/commands.hpp"
#include "tools/clythc/images.hpp"
#include "tools/clythc/kernels.hpp"
#include "tools/formats/array_text.hpp"
#include "tools/formats/files.hpp"
#include "tools/formats/npy.hpp"
#include "tools/formats/png.hpp"

namespace clyth::tools {
namespace {

/// One -a or an item of one, as far as it can be prepared without a device.
struct Input {
  std::string name;                  ///< "x", "p.weights"
  std::string keyword;               ///< The name's last part, if it is not a position.
  std::optional<Constant> constant;  ///< Empty for a .npy file.
  /// The file's array, or the type and shape of `zeros`. Its bytes are dropped once on the device.
  std::optional<HostArray> array;
  std::optional<Group> group;
  std::optional<ImageType> image;
};

Input read_input(const Module& module, Assignment argument) {
  Input input{argument.name, argument.name};
  input.image = unwrap_image(argument);
  if (is_array_file(argument)) {
    input.array =
        decode_npy(read_file(argument.value), argument.value == "-" ? "<stdin>" : argument.value);
  } else {
    input.constant = evaluate(module, argument);
    if (input.image && !input.constant->as_zeros()) {
      throw UsageError(
          fmt::format("-a {}: an image is made of a .npy file or of zeros(...)", argument.name));
    }
  }
  return input;
}

/// Finds the arrays, and adds the items of each group to the list, where Group says they go.
void look_inside(std::vector<Input>& inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].constant) continue;
    if (const auto zeros = inputs[i].constant->as_zeros()) {
      HostArray& array = inputs[i].array.emplace(HostArray{zeros->dtype, zeros->shape});
      if (array.dtype.lanes > 1) array.shape.push_back(std::exchange(array.dtype.lanes, 1));
    }
    const std::optional<Unpacked> group = unpack(*inputs[i].constant);
    if (!group) continue;
    inputs[i].group = Group{group->kind, group->items.size()};
    for (std::size_t k = 0; k < group->items.size(); ++k) {
      const auto& [keyword, item] = group->items[k];
      Input input{name_of_item(inputs[i].name, k, keyword), keyword};
      if (const auto path = item.as_string(); path && path->ends_with(".npy")) {
        input.array = decode_npy(read_file(*path), *path);
      } else {
        input.constant = item;
      }
      inputs.push_back(std::move(input));
    }
  }
}

/// In the order of the kernel's parameters, which is the order that arrays are printed in.
std::vector<Input> read_inputs(const Module& module, const KernelDefinition& kernel,
                               const Request& request) {
  std::vector<Input> inputs;
  for (const std::string& parameter : kernel.parameters()) {
    for (const Assignment& argument : request.arguments) {
      if (argument.name == parameter) inputs.push_back(read_input(module, argument));
    }
  }
  look_inside(inputs);
  return inputs;
}

std::size_t position_of(const std::vector<Input>& inputs, const std::string& name) {
  const auto is_it = [&](const Input& input) { return input.name == name; };
  return std::find_if(inputs.begin(), inputs.end(), is_it) - inputs.begin();
}

bool is_picture(const Assignment& save) { return save.value.ends_with(".png"); }

/// Refuses, before the run, whatever could not be saved after it.
void require_saves(const Request& request, const std::vector<Input>& inputs, const Module& module) {
  std::vector<std::string> arrays;
  for (const Input& input : inputs) {
    if (input.array) arrays.push_back(input.name);
  }
  require_known("--save", request.saves, arrays, "there is no array");

  std::vector<std::string> paths;
  for (const Assignment& save : request.saves) {
    if (is_picture(save)) {
      require_picture(*inputs[position_of(inputs, save.name)].array, save.value);
    } else if (!save.value.ends_with(".npy") && !is_standard_output(save.value)) {
      throw UsageError(
          fmt::format("--save {}: cannot tell the format of {}", save.name, save.value),
          "end the path in .npy or .png");
    }
    paths.push_back(save.value);
  }
  require_outputs(paths, module.files());
}

/// `made` has the arrays of `zeros` so far, since two fields may hold the same one.
Argument upload(const Queue& queue, Input& input, std::map<const void*, Array>& made) {
  if (input.group) return *input.group;
  if (input.image) return upload_image(queue, *input.image, input.name, *input.array);
  if (input.constant) {
    const auto zeros = input.constant->as_zeros();
    if (!zeros) return *input.constant;
    if (const auto same = made.find(zeros->identity); same != made.end()) return same->second;
    return made.emplace(zeros->identity, Array::zeros(queue, zeros->dtype, zeros->shape))
        .first->second;
  }
  HostArray& host = *input.array;
  const std::string bytes = std::move(host.bytes);
  const Buffer buffer(queue, bytes.size());
  buffer.write(std::as_bytes(std::span(bytes)));
  return Array(buffer, host.dtype, host.shape, host.strides());
}

HostArray download(const Input& input, const Argument& argument) {
  HostArray host = *input.array;
  if (const auto* image = std::get_if<Image>(&argument.value)) {
    host.bytes.resize(image->size_bytes());
    image->read(std::as_writable_bytes(std::span(host.bytes)));
    return host;
  }
  const auto& array = std::get<Array>(argument.value);
  host.bytes.resize(array.size_bytes());
  array.buffer().read(std::as_writable_bytes(std::span(host.bytes)));
  return host;
}

void tell(const std::string& line) { write_all(STDERR_FILENO, line + "\n", "<stderr>"); }

/// Under --tune, takes out of the request each -a that lists values to try.
TuneOptions take_search(const Module& module, const KernelDefinition& kernel, Request& request) {
  TuneOptions options{.progress = [](const Trial& trial) { tell(trial.str()); }};
  std::erase_if(request.arguments, [&](const Assignment& argument) {
    if (!request.tune || !driver::can_be_chosen(kernel, argument.name) || is_array_file(argument))
      return false;
    const std::optional<Unpacked> list = unpack(evaluate(module, argument));
    if (!list || list->kind != Group::Kind::List) return false;
    auto& values = options.values.emplace_back(argument.name, std::vector<Constant>()).second;
    for (const auto& [keyword, item] : list->items) values.push_back(item);
    return true;
  });
  return options;
}

}  // namespace

int run_command(Request request) {
  const Module module = load_module(request);
  if (const auto names = module.kernel_names(); request.kernels.empty() && names.size() > 1) {
    throw UsageError(fmt::format("{} has {} kernels", request.file_name(), names.size()),
                     fmt::format("choose one with -k: {}", join(names)));
  }
  const std::vector<KernelDefinition> kernels = select_kernels(module, request);
  const TuneOptions search = take_search(module, kernels.front(), request);
  require_parameters(kernels, request);
  std::vector<Input> inputs = read_inputs(module, kernels.front(), request);
  require_saves(request, inputs, module);

  // Text must not get into an array that is saved to standard output.
  const bool is_taken = std::ranges::any_of(request.saves, is_standard_output, &Assignment::value);
  set_output_handler([=](std::string_view text) {
    is_taken ? write_all(STDERR_FILENO, text, "<stderr>") : print(text);
  });

  const Queue queue(choose_device(request.device));
  std::vector<Argument> arguments;
  arguments.reserve(inputs.size());
  std::map<const void*, Array> made;
  for (Input& input : inputs)
    arguments.push_back(keyword(input.keyword, upload(queue, input, made)));
  const Kernel kernel = Kernel(queue, kernels.front()).with(request.geometry);
  if (request.tune) tell(kernel.tune(search, arguments).str());
  if (request.explain) {
    print(kernel.explain(arguments));
    return kSuccess;
  }
  const Launch launch = kernel.launch(arguments);
  queue.finish();

  Outputs outputs;
  for (const Assignment& save : request.saves) {
    const std::size_t i = position_of(inputs, save.name);
    const HostArray array = download(inputs[i], arguments[i]);
    outputs.add(save.value, is_picture(save) ? encode_png(array, save.value) : encode_npy(array));
  }
  outputs.commit();

  for (std::size_t i = 0; request.saves.empty() && i < launch.plan.access.size(); ++i) {
    if (inputs[i].array && launch.plan.access[i].writes) {
      print(array_text(inputs[i].name, download(inputs[i], arguments[i])));
    }
  }
  return kSuccess;
}

}  // namespace clyth::tools
