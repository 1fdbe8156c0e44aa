#include <gtest/gtest.h>

#include "frontend/syntax/parse.hpp"

namespace clyth::ast {
namespace {

using namespace std::string_literals;

// The text, or the first line of the error.
std::string decode(const std::string& bytes) {
  try {
    return std::string(decode_source("k.py", bytes)->text());
  } catch (const CompileError& error) {
    const std::string text = error.what();
    return text.substr(0, text.find('\n'));
  }
}

TEST(Decode, DropsTheByteOrderMarkAndUnifiesLineEnds) {
  EXPECT_EQ(decode("\xEF\xBB\xBFx\r\ny\rz\r\r\n"), "x\ny\nz\n\n");
  EXPECT_EQ(decode(""), "");
}

TEST(Decode, FollowsTheCodingLine) {
  EXPECT_EQ(decode("# -*- coding: Latin_1 -*-\n\xE9"), "# -*- coding: Latin_1 -*-\né");
  EXPECT_EQ(decode("#!python\n#coding=cp1252\n\x80"), "#!python\n#coding=cp1252\n€");
  EXPECT_EQ(decode("#coding:utf-8-unix\né"), "#coding:utf-8-unix\né");
}

TEST(Decode, IgnoresACodingLineThatComesTooLate) {
  EXPECT_EQ(decode("x\n#coding:latin-1\n\xE9"), "k.py:3:1: error: byte 0xe9 is not valid UTF-8");
  EXPECT_EQ(decode("\n\n#coding:nope\n"), "\n\n#coding:nope\n");
}

TEST(Decode, RefusesAWrongCodingLine) {
  EXPECT_EQ(decode("#coding:nope\n"), "k.py:1:9: error: unknown encoding 'nope'");
  EXPECT_EQ(decode("#coding:ascii\nx\xE9"),
            "k.py:2:2: error: byte 0xe9 is not valid in the declared encoding, 'ascii'");
  EXPECT_EQ(decode("\xEF\xBB\xBF#coding:latin-1\n"),
            "k.py:1:9: error: the file has UTF-8's byte-order mark but declares 'latin-1'");
}

TEST(Decode, RefusesWhatIsNotText) {
  EXPECT_EQ(decode("x = 1\ny\0"s), "k.py:2:2: error: source code cannot contain null bytes");
  for (const char* bytes : {"\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82", "\x80"}) {
    EXPECT_TRUE(decode(bytes).ends_with("is not valid UTF-8")) << bytes;
  }
  for (const std::string& bytes : {"\xFF\xFEx\0"s, "x\0=\0"s, "\0x\0="s}) {
    EXPECT_EQ(decode(bytes),
              "k.py: error: the file is encoded in UTF-16, which Python cannot read");
  }
  EXPECT_EQ(decode(std::string(kMaxSourceBytes + 1, ' ')),
            "k.py: error: the file is larger than 16 MiB");
}

}  // namespace
}  // namespace clyth::ast
