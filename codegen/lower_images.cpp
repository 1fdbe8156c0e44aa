// OpenCL C 1.2 has no image variables, only parameters, and each is either read or written. After
// this pass an image is such a parameter, no longer an array, and only built-ins touch it.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "codegen/legalize.hpp"
#include "ir/analysis/effects.hpp"
#include "ir/images.hpp"
#include "ir/linkage.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;

const Type* handle_type(const Type* image) {
  static std::mutex mutex;
  static auto& types = *new std::map<const Type*, Type>;  // as long-lived as all other types
  const std::lock_guard lock(mutex);
  Type& handle = types.try_emplace(image, *image).first->second;
  if (handle.is_array()) handle.kind = Type::Kind::Image;
  return &handle;
}

ExprPtr sampler_named(std::int64_t flags) {
  constexpr std::array kAddresses{"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"};
  constexpr std::array kShort{"none", "edge", "clamp", "repeat", "mirror"};
  const auto address = (flags & Sampler::kAddressBits) / 2;
  const bool is_linear = (flags & Sampler::kLinear) != 0;
  const bool is_normalized = (flags & Sampler::kNormalized) != 0;
  const std::string name = fmt::format("py_{}_{}{}", is_linear ? "linear" : "nearest",
                                       kShort[address], is_normalized ? "_normalized" : "");
  return linked(verbatim(name),
                {.source = fmt::format("constant sampler_t {} =\n    CLK_NORMALIZED_COORDS_{} | "
                                       "CLK_ADDRESS_{} | CLK_FILTER_{};\n",
                                       name, is_normalized ? "TRUE" : "FALSE", kAddresses[address],
                                       is_linear ? "LINEAR" : "NEAREST")});
}

/// PoCL declares the queries of an image1d_buffer and does not define them, which ends the process.
/// It is the driver that makes macros of built-ins, and it stores an image1d in the same way.
ExprPtr portable_query(const ExprPtr& query, const Function& function) {
  const ExprPtr& image = (*query)[0];
  if (image->type->space != Space::ImageBuffer) return query;
  const bool is_read = function.variables[image->index].read_only;
  const std::string_view access = is_read ? "ro" : "wo";
  const std::string name = fmt::format("py_{}_{}", query->text, access);
  const std::string symbol = "_cl_" + query->text;
  return linked(external(name, query->type, {image}),
                {.source = fmt::format("#ifdef {0}  // PoCL has it only for image1d_t\n"
                                       "int {1}({2}_only image1d_buffer_t image)\n"
                                       "    __asm__(\"_Z{3}{4}14ocl_image1d_{5}\");\n"
                                       "#else\n#define {1} {0}\n#endif\n",
                                       query->text, name, is_read ? "read" : "write", symbol.size(),
                                       symbol, access)});
}

/// Replaces each copy of an image by the parameter that it stands for.
void resolve_copies(Function& function) {
  std::map<VarId, VarId> originals;
  for (const VarId id : function.parameters) originals[id] = id;
  expand(function.body, [&](Stmt&& stmt, Body& out) {
    const auto* assign = stmt.as<Assign>();
    if (assign == nullptr || !assign->value->type->is_image())
      return out.push_back(std::move(stmt));
    const auto source = originals.find(assign->value->index);
    if (source == originals.end() ||
        originals.try_emplace(assign->target, source->second).first->second != source->second) {
      throw CompileError(error_at(stmt.span, "which image this is must be known at compile time",
                                  "give each image its own variable, or use one in each branch"));
    }
  });
  rewrite(function.body, [&](const ExprPtr& expr) {
    const bool is_image = expr->op == Op::Read && expr->type->is_image();
    return is_image ? function.read(originals.at(expr->index)) : expr;
  });
}

class ImageLowering {
 public:
  explicit ImageLowering(Program& program) : program_(program) {}

  /// `written` says for each of the function's image parameters whether it is.
  void lower(Function& function, const std::vector<bool>& written) {
    std::size_t next = 0;
    for (const VarId id : function.parameters) {
      Variable& parameter = function.variables[id];
      if (!parameter.type->is_image()) continue;
      parameter.type = handle_type(parameter.type);
      parameter.read_only = !written[next++];
    }
    walk(function.body, [&](Stmt& stmt) {
      const auto* store = stmt.as<Store>();
      if (store != nullptr && element_of(*store)[0]->type->is_image()) {
        if (store->place->op != Op::Load) {
          throw CompileError(error_at(stmt.span, "a pixel can only be written as a whole",
                                      "store all four channels"));
        }
        stmt.node = Invoke{{}, access("write", *store->place, void_type(), {store->value})};
      }
      for_each_expr(stmt, [&](ExprPtr& root) { root = lower(root, function, stmt.span); });
    });
  }

 private:
  static ExprPtr access(std::string_view verb, const Expr& pixel, const Type* result,
                        std::vector<ExprPtr> rest = {}) {
    std::vector<ExprPtr> coordinates;
    for (std::size_t i = pixel.operands.size() - 1; i > 0; --i) {
      coordinates.push_back(convert(pixel[i], Scalar::Int32));
    }
    rest.insert(rest.begin(), {pixel[0], image_position(std::move(coordinates))});
    return external(fmt::format("{}_image{}", verb, pixel_suffix(pixel.type->scalar())), result,
                    std::move(rest));
  }

  static ExprPtr extent(const ExprPtr& image, int axis) {
    constexpr std::array kNames{"get_image_width", "get_image_height", "get_image_depth"};
    if (axis == 0 && image->type->space == Space::ImageArray) {
      return external("get_image_array_size", number_type(Scalar::UInt64), {image});
    }
    return external(kNames[image->type->rank() - 1 - axis], number_type(Scalar::Int32), {image});
  }

  /// A copy of a function for the ways in which its images are used. Whether one is read or
  /// written is part of its type, even where the function only asks for its size.
  int version_of(int callee, const std::vector<bool>& written) {
    const auto found = versions_.find({callee, written});
    if (found != versions_.end()) return found->second;
    Function copy = program_.functions[callee];
    lower(copy, written);
    program_.functions.push_back(std::move(copy));
    return versions_[{callee, written}] = static_cast<int>(program_.functions.size()) - 1;
  }

  ExprPtr lower(const ExprPtr& expr, const Function& function, Span span) {
    if (expr->op == Op::Read && expr->type->is_image()) return function.read(expr->index);
    const auto lower_operand = [&](const ExprPtr& e) { return lower(e, function, span); };
    std::vector<bool> written;
    for (const ExprPtr& operand : expr->operands) {
      if (operand->type->is_image())
        written.push_back(!function.variables[operand->index].read_only);
    }
    if (written.empty()) return map_operands(expr, lower_operand);
    if (expr->op == Op::Load) return lower_operand(access("read", *expr, expr->type));
    if (expr->op == Op::Extent) {
      const ExprPtr query = extent(lower_operand((*expr)[0]), expr->index);
      return convert(portable_query(query, function), expr->type);
    }
    std::vector<ExprPtr> operands = map_operands(expr, lower_operand)->operands;
    if (expr->op == Op::Call) return call(version_of(expr->index, written), expr->type, operands);
    if (expr->text.starts_with("read_image")) {
      if (written[0]) {
        throw CompileError(error_at(span, "a kernel cannot read an image that it also writes",
                                    "write to a second image, or use an array"));
      }
      if (operands.size() == 3) operands[1] = sampler_named(operands[1]->value.integer);
    }
    const ExprPtr lowered = rebuild(expr, std::move(operands));
    return expr->text.starts_with("get_image_") ? portable_query(lowered, function) : lowered;
  }

  Program& program_;
  std::map<std::pair<int, std::vector<bool>>, int> versions_;
};

}  // namespace

void lower_images(Program& program) {
  const auto is_image = [&](VarId id) { return program.kernel().variables[id].type->is_image(); };
  if (std::ranges::none_of(program.kernel().parameters, is_image)) return;
  for (const int index : callees_first(program)) resolve_copies(program.functions[index]);
  const std::vector<ArrayUse> uses = array_uses(program)[0];
  std::vector<bool> written;
  for (const VarId id : program.kernel().parameters) {
    if (is_image(id)) written.push_back(uses[id].written);
  }
  // Not in place, since adding versions moves the functions.
  Function kernel = program.kernel();
  ImageLowering(program).lower(kernel, written);
  program.kernel() = std::move(kernel);
}

}  // namespace clyth::codegen
