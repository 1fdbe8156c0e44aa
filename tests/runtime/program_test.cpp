// The program cache, given OpenCL C directly.
#include <filesystem>
#include <fstream>
#include <sstream>

#include "runtime/programs.hpp"
#include "support.hpp"

namespace clyth::test {
namespace {

std::shared_ptr<const Variant> variant(const std::string& body, const std::string& options = {}) {
  return std::make_shared<const Variant>(
      Variant{"k", "kernel void k(global int* a) { " + body + " }", options});
}

TEST(Programs, AreKeyedBySourceAndOptions) {
  runtime::ProgramCache cache(queue().context(), queue().device());
  const runtime::Program* first = &cache.get(variant("*a = 1;"));
  EXPECT_EQ(&cache.get(variant("*a = 1;")), first);
  // These take the addresses of the variants that have just been freed.
  EXPECT_NE(&cache.get(variant("*a = 2;")), first);
  EXPECT_NE(&cache.get(variant("*a = 1;", "-cl-mad-enable")), first);
}

TEST(Programs, TheDriversWarningsAreSilent) {
  runtime::ProgramCache cache(queue().context(), queue().device());
  testing::internal::CaptureStderr();
  cache.get(variant("*a == 1; *a = 1.5f;"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Programs, RejectedCodeGoesToAFileWithItsLog) {
  runtime::ProgramCache cache(queue().context(), queue().device());
  const std::string message =
      thrown<DeviceError>([&] { cache.get(variant("*a = no_such_name;")); }).what();
  EXPECT_TRUE(has(message, "internal error"));
  EXPECT_FALSE(has(message, "no_such_name"));

  const std::string lead = "with the file ";
  const std::string path = message.substr(message.find(lead) + lead.size());
  std::ostringstream report;
  report << std::ifstream(path).rdbuf();
  const std::string text = report.str();
  ASSERT_TRUE(has(text, "*a = no_such_name; }"));
  EXPECT_TRUE(has(text.substr(text.find("Status:")), "no_such_name"));
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace clyth::test
