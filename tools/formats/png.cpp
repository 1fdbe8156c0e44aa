#include "tools/formats/png.hpp"

#include <fmt/core.h>

#ifdef CLYTH_HAVE_ZLIB
#include <zlib.h>
#endif

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <new>
#include <string_view>

#include "tools/formats/files.hpp"

namespace clyth::tools {
namespace {

void append_big_endian(std::string& out, std::uint32_t value) {
  for (int shift = 24; shift >= 0; shift -= 8) out += static_cast<char>(value >> shift);
}

#ifdef CLYTH_HAVE_ZLIB

std::string zlib_stream(std::string_view data) {
  uLongf size = compressBound(data.size());
  std::string out(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(out.data()), &size,
               reinterpret_cast<const Bytef*>(data.data()), data.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  out.resize(size);
  return out;
}

#else

/// A valid stream that compresses nothing: stored blocks, then the Adler-32 checksum.
std::string zlib_stream(std::string_view data) {
  constexpr std::size_t kMaxBlock = 0xffff;
  std::string out = "\x78\x01";
  for (std::size_t at = 0; at < data.size(); at += kMaxBlock) {
    const std::string_view block = data.substr(at, kMaxBlock);
    out += static_cast<char>(at + block.size() == data.size());
    for (const std::size_t length : {block.size(), ~block.size()}) {
      out += {static_cast<char>(length), static_cast<char>(length >> 8)};
    }
    out += block;
  }
  constexpr std::uint32_t kModulus = 65521;
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  for (const char byte : data) {
    low = (low + static_cast<unsigned char>(byte)) % kModulus;
    high = (high + low) % kModulus;
  }
  append_big_endian(out, high << 16 | low);
  return out;
}

#endif

std::uint32_t chunk_checksum(std::string_view data) {
  static constexpr auto kTable = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t i = 0; i < table.size(); ++i) {
      table[i] = i;
      for (int bit = 0; bit < 8; ++bit) table[i] = (table[i] >> 1) ^ (table[i] % 2 * 0xedb88320);
    }
    return table;
  }();
  std::uint32_t crc = ~0U;
  for (const char byte : data) crc = kTable[(crc ^ byte) & 0xff] ^ (crc >> 8);
  return ~crc;
}

void append_chunk(std::string& out, std::string_view kind, std::string_view data) {
  append_big_endian(out, data.size());
  const std::size_t start = out.size();
  out += kind;
  out += data;
  append_big_endian(out, chunk_checksum(std::string_view(out).substr(start)));
}

double value_at(const HostArray& array, std::int64_t offset) {
  const Number number = array.at(offset);
  if (is_float(number.scalar)) return number.real;
  if (number.scalar == Scalar::UInt64) {
    return static_cast<double>(static_cast<std::uint64_t>(number.integer));
  }
  return static_cast<double>(number.integer);
}

/// The values that become 0 and 255.
struct Levels {
  double black = 0;
  double white = 1;

  [[nodiscard]] char operator()(double value) const {
    // Halved, so that the distance between any two finite doubles is finite. NaN is black.
    const double share = (value / 2 - black / 2) / (white / 2 - black / 2);
    return static_cast<char>(share > 0 ? std::lround(std::min(share, 1.0) * 255) : 0);
  }
};

Levels levels_of(const HostArray& array) {
  if (array.dtype.scalar == Scalar::UInt8) return {0, 255};
  if (array.dtype.scalar == Scalar::Bool || array.shape.size() == 3) return {0, 1};
  Levels levels{std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest()};
  for (std::int64_t i = 0; i < array.size(); ++i) {
    if (const double value = value_at(array, i * size_of(array.dtype.scalar));
        std::isfinite(value)) {
      levels = {std::min(levels.black, value), std::max(levels.white, value)};
    }
  }
  return levels;
}

std::int64_t channels_of(const HostArray& array) {
  return array.shape.size() == 3 ? array.shape[2] : 1;
}

std::string scanlines(const HostArray& array) {
  const Levels levels = levels_of(array);
  auto strides = array.strides();
  strides.resize(3);
  std::string out;
  out.reserve(array.size() + array.shape[0]);
  for (std::int64_t row = 0; row < array.shape[0]; ++row) {
    out += '\0';  // no filter
    for (std::int64_t column = 0; column < array.shape[1]; ++column) {
      for (std::int64_t channel = 0; channel < channels_of(array); ++channel) {
        out +=
            levels(value_at(array, row * strides[0] + column * strides[1] + channel * strides[2]));
      }
    }
  }
  return out;
}

}  // namespace

void require_picture(const HostArray& array, const std::string& path) {
  const auto is_side = [](std::int64_t extent) {
    return extent > 0 && extent <= std::numeric_limits<std::int32_t>::max();
  };
  const bool colour = (channels_of(array) == 3 || channels_of(array) == 4) &&
                      (array.dtype.scalar == Scalar::UInt8 || is_float(array.dtype.scalar));
  const bool is_real = array.dtype.record == nullptr && !is_complex(array.dtype.scalar);
  if (is_real && (array.shape.size() == 2 || colour) && is_side(array.shape[0]) &&
      is_side(array.shape[1])) {
    return;
  }
  throw FileError(
      path,
      fmt::format("an array of {} with shape {} is not a picture", array.dtype.name(),
                  array.shape_text()),
      "a PNG takes (h, w) of any real type, or (h, w, 3) or (h, w, 4) of uint8 or floats; "
      "a .npy file takes any array");
}

std::string encode_png(const HostArray& array, const std::string& path) {
  require_picture(array, path);
  constexpr std::array<char, 5> kColourTypeByChannels = {0, 0, 4, 2, 6};
  std::string header;
  append_big_endian(header, array.shape[1]);
  append_big_endian(header, array.shape[0]);
  header += {8, kColourTypeByChannels[channels_of(array)], 0, 0, 0};

  std::string file = "\x89PNG\r\n\x1a\n";
  append_chunk(file, "IHDR", header);
  constexpr std::size_t kMaxChunk = 1 << 20;
  const std::string pixels = zlib_stream(scanlines(array));
  for (std::size_t at = 0; at < pixels.size(); at += kMaxChunk) {
    append_chunk(file, "IDAT", std::string_view(pixels).substr(at, kMaxChunk));
  }
  append_chunk(file, "IEND", "");
  return file;
}

}  // namespace clyth::tools
