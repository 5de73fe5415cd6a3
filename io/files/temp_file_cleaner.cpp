#include "io/files/temp_file_cleaner.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <string>
#include <utility>

namespace tessera::io {

// xargs waits for the end of its input, which comes when this process closes the pipe or dies.
void TempFileCleaner::start() {
  if (pipe2(pipe_.data(), O_CLOEXEC | O_NONBLOCK) != 0) return;
  fcntl(pipe_[0], F_SETFL, 0);  // the reader waits; the writer never does
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipe_[0], STDIN_FILENO);

  // It must outlive the signals that a launcher sends to this process's group.
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);

  const std::array<const char*, 6> words{"xargs", "-0", "rm", "-f", "--", nullptr};
  posix_spawnp(&process_, words[0], &actions, &attributes, const_cast<char* const*>(words.data()), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
}

void TempFileCleaner::remove_at_exit(const std::filesystem::path& path) {
  if (pipe_[1] < 0) start();
  const std::string& name = path.native();
  // Without a cleaner the files are still written, and only a killed process leaves any behind.
  [[maybe_unused]] const ssize_t written = write(pipe_[1], name.c_str(), name.size() + 1);
}

void TempFileCleaner::finish() {
  for (int& end : pipe_) {
    if (end >= 0) close(std::exchange(end, -1));
  }
  if (process_ > 0) waitpid(std::exchange(process_, 0), nullptr, 0);
}

}  // namespace tessera::io
