#include "runtime/disk_cache.hpp"

#include <atomic>
#include <filesystem>
#include <fstream>
#include <thread>

#include "runtime/sha256.hpp"
#include "support.hpp"

namespace clyth::test {
namespace {

namespace fs = std::filesystem;
using runtime::DiskCache;
using runtime::sha256;

class Disk : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = fs::temp_directory_path() / "clyth-test-XXXXXX";
    top_ = mkdtemp(name.data());
    folder_ = top_ / "not" / "made";
  }
  void TearDown() override { fs::remove_all(top_); }
  [[nodiscard]] DiskCache cache(std::uint64_t capacity = 1 << 20) const {
    return {folder_, capacity};
  }

  fs::path top_;
  fs::path folder_;
  const std::string key_ = sha256("key");
};

TEST(Sha256, GivesHashlibsDigests) {
  EXPECT_EQ(sha256(""), "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  EXPECT_EQ(sha256(std::string(55, '\xe9')),
            "4360c08f65b8587805be341bb5578175f084778be8516ca7d454bb777c392817");
  EXPECT_EQ(sha256(std::string(56, '\xe9')),
            "122c3722de62b26d87b9c9052858242407aa9bf046f765b4f068b91aac77810d");
  EXPECT_EQ(sha256(std::string(64, '\xe9')),
            "c474a957abb73dee49898fdd83f1c6bbee90ea6044f30087a106653afd613297");
  EXPECT_EQ(sha256(std::string(1000, '\xe9')),
            "806d004c8140cb97eaa531c35d41c7209641b75e93d04813e7d256c28ef946ca");
}

TEST_F(Disk, KeysKeepTheirPartsApart) {
  const Device& device = queue().device();
  EXPECT_NE(DiskCache::key(device, {"ab", "c"}), DiskCache::key(device, {"a", "bc"}));
}

TEST_F(Disk, EntriesArePrivate) {
  const std::string bytes("a\n\0b", 4);
  ASSERT_TRUE(cache().store(key_, bytes));
  EXPECT_EQ(cache().load(key_), bytes);
  EXPECT_EQ(fs::status(folder_).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(folder_ / key_).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);

  fs::permissions(folder_, fs::perms::all);
  EXPECT_FALSE(cache().load(key_));
  EXPECT_FALSE(cache().store(key_, bytes));
}

TEST_F(Disk, EveryDamagedByteAndEveryCutIsAMiss) {
  cache().store(key_, "some bytes");
  const fs::path path = folder_ / key_;
  for (std::uintmax_t at = 0, size = fs::file_size(path); at < size; ++at) {
    std::fstream(path).seekp(static_cast<std::streamoff>(at)).put('\xff');
    EXPECT_FALSE(cache().load(key_)) << at;
    cache().store(key_, "some bytes");
    fs::resize_file(path, at);
    EXPECT_FALSE(cache().load(key_)) << at;
    cache().store(key_, "some bytes");
  }
  fs::copy(path, folder_ / sha256("other"));
  EXPECT_FALSE(cache().load(sha256("other")));
  EXPECT_EQ(cache().load(key_), "some bytes");
}

TEST_F(Disk, TheLeastRecentlyUsedGo) {
  const DiskCache small = cache(3500);
  const std::string bytes(1000, 'x');
  auto time = fs::file_time_type::clock::now() - std::chrono::hours(9);
  for (const char* name : {"a", "b", "c"}) {
    small.store(sha256(name), bytes);
    fs::last_write_time(folder_ / sha256(name), time += std::chrono::hours(1));
  }
  std::ofstream(folder_ / "notes.txt") << bytes;
  fs::last_write_time(folder_ / "notes.txt", time - std::chrono::hours(9));
  EXPECT_TRUE(small.load(sha256("a")));
  small.store(sha256("d"), bytes);
  EXPECT_FALSE(small.store(sha256("e"), std::string(3500, 'x')));
  for (const std::string name : {"a", "b", "c", "d", "e"})
    EXPECT_EQ(fs::exists(folder_ / sha256(name)), name != "b" && name != "e") << name;
  EXPECT_TRUE(fs::exists(folder_ / "notes.txt"));
}

TEST_F(Disk, ReadersSeeWholeEntries) {
  cache().store(key_, std::string(5000, 'a'));
  std::atomic<int> failures = 0;
  const auto race = [&](char letter) {
    for (int i = 0; i < 40; ++i) {
      if (!cache().store(key_, std::string(5000, letter)) || !cache().load(key_)) ++failures;
    }
  };
  {
    const std::jthread one(race, 'b');
    const std::jthread two(race, 'c');
  }
  EXPECT_EQ(failures, 0);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 1);
}

TEST_F(Disk, AReadOnlyFolderIsStillRead) {
  cache().store(key_, "kept");
  fs::permissions(folder_, fs::perms::owner_read | fs::perms::owner_exec);
  // Root may write to it all the same.
  EXPECT_EQ(cache().store(sha256("new"), "new"), cache().is_writable());
  EXPECT_EQ(cache().load(key_), "kept");
  fs::permissions(folder_, fs::perms::owner_all);
}

}  // namespace
}  // namespace clyth::test
