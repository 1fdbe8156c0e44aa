#include "ir/builtins.hpp"

#include <gtest/gtest.h>

namespace clyth::ir {
namespace {

using enum Scalar;

constexpr ArgumentType kInt{{Int64}, true};
constexpr ArgumentType kFloat{{Float64}, true};
constexpr ArgumentType kBool{{Bool}, true};
constexpr ArgumentType of(Scalar scalar, int lanes = 1) { return {{scalar, lanes}}; }

// "result(parameters)", or "none".
std::string match(std::string_view name, const std::vector<ArgumentType>& arguments,
                  Scalar real = Float64) {
  const Overload* overload = match_overload(*find_builtin(name), arguments, real);
  if (overload == nullptr) return "none";
  std::string out = (overload->result ? overload->result->name() : "void") + "(";
  for (const DType type : overload->parameters)
    out.append(out.ends_with('(') ? "" : ", ").append(type.name());
  return out + ")";
}

TEST(Builtins, EveryOverloadMatchesItsOwnParameters) {
  for (const Builtin& builtin : builtins()) {
    EXPECT_EQ(find_builtin(builtin.name), &builtin);
    EXPECT_FALSE(overloads_of(builtin).empty());
    for (const Overload& overload : overloads_of(builtin)) {
      std::vector<ArgumentType> arguments;
      for (const DType type : overload.parameters) arguments.push_back({type});
      ASSERT_EQ(match_overload(builtin, arguments, Float64), &overload) << builtin.name;
    }
  }
  EXPECT_EQ(find_builtin("sincos"), nullptr);
}

TEST(Matching, WeakArgumentsYield) {
  EXPECT_EQ(match("pow", {of(Float32), kFloat}), "float32(float32, float32)");
  EXPECT_EQ(match("min", {kInt, of(UInt8)}), "uint8(uint8, uint8)");
  EXPECT_EQ(match("min", {kInt, kInt}), "int64(int64, int64)");
  EXPECT_EQ(match("min", {kInt, kFloat}, Float32), "float32(float32, float32)");
  EXPECT_EQ(match("mul24", {kInt, kInt}), "int32(int32, int32)");
}

TEST(Matching, SizedArgumentsPromote) {
  EXPECT_EQ(match("max", {of(Int8), of(UInt8)}), "int16(int16, int16)");
  EXPECT_EQ(match("max", {of(Int32), of(Float32)}), "float64(float64, float64)");
  EXPECT_EQ(match("fma", {of(Int16), of(UInt16), of(Float32)}),
            "float32(float32, float32, float32)");
  EXPECT_EQ(match("fma", {of(Int8), kFloat, of(Float32)}), "float32(float32, float32, float32)");
  EXPECT_EQ(match("mul24", {of(UInt8), of(UInt8)}), "int32(int32, int32)");
  EXPECT_EQ(match("mul24", {of(Int64), kInt}), "none");
  EXPECT_EQ(match("popcount", {kFloat}), "none");
}

TEST(Matching, IntegersBecomeFloats) {
  EXPECT_EQ(match("sqrt", {kInt}), "float64(float64)");
  EXPECT_EQ(match("sqrt", {of(Int16)}), "float32(float32)");
  EXPECT_EQ(match("sqrt", {of(Int32)}), "float64(float64)");
  EXPECT_EQ(match("sqrt", {of(Int32)}, Float32), "float32(float32)");
  EXPECT_EQ(match("native_powr", {of(Int32), kFloat}), "float32(float32, float32)");
  EXPECT_EQ(match("native_sin", {of(Float64)}), "none");
}

TEST(Matching, FixedIntegersConvert) {
  EXPECT_EQ(match("pown", {of(Float32), kInt}), "float32(float32, int32)");
  EXPECT_EQ(match("pown", {of(Float32, 4), of(Int64)}), "float4(float4, int4)");
  EXPECT_EQ(match("ldexp", {of(Float32, 4), kInt}), "float4(float4, int32)");
  EXPECT_EQ(match("ldexp", {of(Float32), kFloat}), "none");
  EXPECT_EQ(match("get_global_id", {of(UInt8)}), "int64(int64)");
  EXPECT_EQ(match("barrier", {kInt}), "void(uint32)");
  EXPECT_EQ(match("get_global_id", {}), "none");
}

TEST(Matching, ScalarsSpreadOnlyWhenTheyMust) {
  const ArgumentType v = of(Float32, 4);
  EXPECT_EQ(match("clamp", {v, kInt, kFloat}), "float4(float4, float32, float32)");
  EXPECT_EQ(match("clamp", {v, kInt, v}), "float4(float4, float4, float4)");
  EXPECT_EQ(match("step", {kFloat, v}), "float4(float32, float4)");
  EXPECT_EQ(match("pow", {v, kInt}), "float4(float4, float4)");
}

TEST(Matching, VectorsNeverConvert) {
  EXPECT_EQ(match("sqrt", {of(Int32, 4)}), "none");
  EXPECT_EQ(match("min", {of(Int32, 4), kFloat}), "none");
  EXPECT_EQ(match("min", {of(Float32, 4), of(Float64)}), "none");
  EXPECT_EQ(match("dot", {of(Float32, 4), of(Float32, 3)}), "none");
  EXPECT_EQ(match("dot", {of(Float32, 8), of(Float32, 8)}), "none");
  EXPECT_EQ(match("cross", {of(Float32, 2), of(Float32, 2)}), "none");
}

TEST(Matching, ConditionsKeepTheirMeaning) {
  EXPECT_EQ(match("select", {of(Float32), kInt, kBool}), "float32(float32, float32, int32)");
  EXPECT_EQ(match("select", {kInt, kInt, of(UInt8)}), "int64(int64, int64, int64)");
  EXPECT_EQ(match("select", {kFloat, kFloat, of(Int32, 4)}), "float4(float4, float4, int4)");
  EXPECT_EQ(match("select", {of(Float32, 4), of(Float32, 4), kBool}), "none");
  EXPECT_EQ(match("any", {kBool}), "none");
  EXPECT_EQ(match("isnan", {of(Float32)}), "bool_(float32)");
}

TEST(Matching, TheElementDecidesAnAtomic) {
  EXPECT_EQ(match("atomic_add", {of(Int32), of(Int64)}), "int32(int32, int32)");
  EXPECT_EQ(match("atomic_max", {of(Float32), of(Float64)}), "float32(float32, float32)");
  EXPECT_EQ(match("atomic_add", {of(Int32), kFloat}), "none");
  EXPECT_EQ(match("atomic_add", {of(UInt8), kInt}), "none");
  EXPECT_EQ(match("atomic_or", {of(Float32), kInt}), "none");
}

TEST(ReservedNames, CoverOpenCL) {
  for (const std::string name : {"auto",
                                 "local",
                                 "kernel",
                                 "half",
                                 "float4",
                                 "uchar16",
                                 "double2x2",
                                 "main",
                                 "printf",
                                 "vec_step",
                                 "NULL",
                                 "image2d_t",
                                 "sampler_t",
                                 "event_t",
                                 "pipe",
                                 "generic",
                                 "dot",
                                 "step",
                                 "sincos",
                                 "convert_int4_sat_rte",
                                 "as_uint",
                                 "vload3",
                                 "vstorea_half4_rtz",
                                 "M_PI",
                                 "FLT_MAX",
                                 "INT_MAX",
                                 "NAN",
                                 "CLK_R",
                                 "CL_VERSION_1_2",
                                 "cl_khr_fp64",
                                 "atom_add",
                                 "atomic_fetch_add_explicit",
                                 "work_group_reduce_add",
                                 "unix"}) {
    EXPECT_TRUE(is_reserved_name(name)) << name;
    EXPECT_FALSE(is_reserved_name(name + "_")) << name;
  }
  for (const char* name : {"__x", "_X", "_cl_sin"}) EXPECT_TRUE(is_reserved_name(name)) << name;
}

TEST(ReservedNames, LeaveOrdinaryNames) {
  for (const char* name : {"", "i", "_", "_x", "M", "total", "float5", "int32", "as_list", "size",
                           "convert_units", "vloader", "locals", "id", "half_width", "image"}) {
    EXPECT_FALSE(is_reserved_name(name)) << name;
  }
}

}  // namespace
}  // namespace clyth::ir
