// Runs a kernel that was compiled with the program. It reads no Python file, and links no compiler.
#include <filters.hpp>
#include <iostream>
#include <vector>

int main() try {
  const clyth::Queue queue;
  const clyth::ArrayOf<float> signal(queue, std::vector<float>{0, 0, 4, 0, 0});
  const auto out = clyth::ArrayOf<float>::zeros(queue, {5});
  kernels::smooth(queue, out, signal, 2.0F);

  std::cout << "smoothed:";
  for (const float value : out.get()) std::cout << ' ' << value;
  std::cout << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
