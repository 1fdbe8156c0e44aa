#include "ir/verify.hpp"

#include <gmock/gmock.h>

namespace clyth::ir {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Verifier : public testing::Test {
 protected:
  void expect_refused(Stmt::Node stmt, const char* problem) {
    program.kernel().body = {{std::move(stmt)}};
    EXPECT_THAT([&] { verify(program, "test"); }, ThrowsMessage<CompileError>(HasSubstr(problem)));
  }

  Program program{{Function()}};
  VarId x = program.kernel().add_variable("x", number_type(Scalar::Int32), Variable::Role::Named);
};

TEST_F(Verifier, AcceptsAValidProgram) {
  program.kernel().body = {{Block{0, {{Assign{x, program.kernel().read(x)}}, {Jump{0}}}}}};
  EXPECT_NO_THROW(verify(program, "test"));
}

TEST_F(Verifier, RefusesWhatBreaksARule) {
  expect_refused(Assign{x, index_constant(1)}, "a mistyped assignment");
  expect_refused(If{index_constant(1)}, "a mistyped condition");
  expect_refused(Jump{7}, "a jump to nothing");
  expect_refused(Block{0, {{Jump{0, true}}}}, "'continue' of a block");
  expect_refused(Return{{boolean(true)}}, "a mistyped return");
  expect_refused(Assign{x, intrinsic("sqrt", {program.kernel().read(x)})}, "no such overload");
}

}  // namespace
}  // namespace clyth::ir
