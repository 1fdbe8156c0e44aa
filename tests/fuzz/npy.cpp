// Whatever the bytes, they are refused or give an array that can be printed, saved and read again.
#include "tools/formats/npy.hpp"

#include "target.hpp"
#include "tools/formats/array_text.hpp"
#include "tools/formats/files.hpp"

namespace clyth::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tools::HostArray array;
  try {
    array = tools::decode_npy(text_of(data, size), "input.npy");
  } catch (const tools::FileError&) {
    return 0;
  }
  require(array.expected_bytes() == static_cast<std::int64_t>(array.bytes.size()),
          "the bytes fill the shape");
  tools::array_text("input", array);
  const tools::HostArray again = tools::decode_npy(tools::encode_npy(array), "output.npy");
  require(again.dtype == array.dtype && again.shape == array.shape &&
              again.fortran_order == array.fortran_order && again.bytes == array.bytes,
          "saving loses nothing");
  return 0;
}

}  // namespace clyth::fuzz
