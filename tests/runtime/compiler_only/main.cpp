#include <clyth/compiler.hpp>
#include <cstdio>

int main() {
  const auto module = clyth::Module::from_string(R"(
import clyth
import clyth.runtime as clrt

@clyth.kernel
def clear(a: clyth.float32[:]):
    a[clrt.get_global_id(0)] = 0
)");
  const clyth::TranslationUnit unit{module.kernel("clear"), {}, {}};
  std::fputs(clyth::translate({&unit, 1}).source.c_str(), stdout);
}
