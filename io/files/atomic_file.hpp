#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

#include "tessera/error.hpp"

namespace tessera::io {

/// The command may later remove a file that it has marked as its `own`.
enum class Ownership : std::uint8_t { own, users };

/// A file in the making, in one process. Until it is published nothing of it outlasts that process, even a
/// killed one. Calls throw `output`.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path, Ownership ownership = Ownership::own);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);

  /// Lengthens it by so many bytes, and returns where they start. The next `write` also starts there.
  [[nodiscard]] Index make_room(Index bytes);
  [[nodiscard]] int descriptor() const { return file_; }
  /// A path by which other processes can open it.
  [[nodiscard]] std::filesystem::path share();

  /// All take their places, or none does and the files that were there stay.
  static void publish(std::span<AtomicFile* const> drafts);

  /// For a process that is about to die, from any thread. It lets a `publish` finish, and blocks later ones.
  static void abandon_all();

 private:
  void open_hidden();
  void name_hidden();
  void take_place();
  void give_way() const;
  void require(bool succeeded) const;

  std::filesystem::path path_;
  std::filesystem::path hidden_;    // the draft's name, if it has one
  std::filesystem::path previous_;  // a link to the file that it replaces
  Ownership ownership_;
  int file_ = -1;
  bool unnamed_ = false;
};

[[nodiscard]] Error write_error(const std::filesystem::path& path, std::string_view cause);

}  // namespace tessera::io
