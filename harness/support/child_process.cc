#include "harness/support/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "model/text.h"

namespace litecheck::harness {
namespace {

struct Pipe {
  FileDescriptor read_end;
  FileDescriptor write_end;
};

Status open_pipe(Pipe& pipe) {
  std::array<int, 2> ends{};
  LITECHECK_REQUIRE(pipe2(ends.data(), O_CLOEXEC) == 0, "cannot open a pipe: {}",
                    std::generic_category().message(errno));
  pipe = {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
  return {};
}

FileDescriptor without_blocking(FileDescriptor end) {
  fcntl(end.number(), F_SETFL, O_NONBLOCK);
  return end;
}

void read_some(FileDescriptor& from, std::string& into) {
  std::array<char, 65536> chunk;
  const ssize_t count = read(from.number(), chunk.data(), chunk.size());
  if (count > 0) {
    into.append(chunk.data(), static_cast<size_t>(count));
  } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    from.close();
  }
}

// In a session of its own, which its children stay in also when they start a process group.
Result<pid_t> spawn(const std::vector<std::string>& arguments, std::array<int, 3> streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream)
    posix_spawn_file_actions_adddup2(&actions, streams[static_cast<size_t>(stream)], stream);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  sigaddset(&restored, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments)
    pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);
  pid_t id = 0;
  const int error = posix_spawnp(&id, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  LITECHECK_REQUIRE(error == 0, "cannot run {}: {}", arguments[0],
                    std::generic_category().message(error));

  return id;
}

void kill_session(pid_t leader) {
  kill(-leader, SIGKILL);
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end;
       entry.increment(error)) {
    const std::optional<pid_t> id = parse_number<pid_t>(entry->path().filename().string());
    if (id && getsid(*id) == leader) kill(*id, SIGKILL);
  }
}

// Does the same once its input ends, as it does when this process dies in any way.
constexpr const char* kWatchdog = R"sh(read -r nothing; kill -9 "-$0"
for process in /proc/[0-9]*; do
  read -r fields <"$process/stat" && set -- ${fields##*) } && [ "$4" = "$0" ] && kill -9 "${process##*/}"
done 2>/dev/null)sh";

void kill_and_reap(pid_t id) {
  kill(id, SIGKILL);
  while (waitpid(id, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

size_t available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<size_t>(CPU_COUNT(&cores))
                                                         : 1;
}

void FileDescriptor::close() {
  if (is_open()) ::close(std::exchange(number_, -1));
}

Result<std::unique_ptr<ChildProcess>> ChildProcess::start(
    const std::vector<std::string>& arguments) {
  Pipe input;
  Pipe output;
  Pipe errors;
  Pipe lifeline;
  for (Pipe* pipe : {&input, &output, &errors, &lifeline}) LITECHECK_TRY(open_pipe(*pipe));

  const Result<pid_t> id = spawn(
      arguments, {input.read_end.number(), output.write_end.number(), errors.write_end.number()});
  LITECHECK_TRY(id);
  std::unique_ptr<ChildProcess> child(new ChildProcess);
  child->id_ = *id;
  const int watched = lifeline.read_end.number();
  const Result<pid_t> watchdog =
      spawn({"/bin/sh", "-c", kWatchdog, std::to_string(*id)}, {watched, watched, watched});
  LITECHECK_TRY(watchdog);
  child->watchdog_ = *watchdog;
  child->lifeline_ = std::move(lifeline.write_end);
  child->input_ = without_blocking(std::move(input.write_end));
  child->output_ = without_blocking(std::move(output.read_end));
  child->errors_ = without_blocking(std::move(errors.read_end));
  return child;
}

ChildProcess::~ChildProcess() {
  if (is_warned_ && output_.is_open()) {
    constexpr int kMillisecondsToEnd = 5000;
    kill(-id_, SIGTERM);
    // The leader may be a shell, so the end shows only in the pipe, when no writer is left.
    pollfd hang_up{output_.number(), 0, 0};
    poll(&hang_up, 1, kMillisecondsToEnd);
  }
  // The leader is reaped only here, so its number cannot have been given to another.
  kill_session(id_);
  if (watchdog_ != 0) kill_and_reap(watchdog_);
  kill_and_reap(id_);
}

bool ChildProcess::pump(std::string_view& input, std::string& output, std::string& errors,
                        Seconds patience) {
  if (!input.empty() && input_.is_open()) {
    const ssize_t count = write(input_.number(), input.data(), input.size());
    if (count > 0) input.remove_prefix(static_cast<size_t>(count));
    if (count < 0 && errno != EAGAIN && errno != EINTR) input_.close();
  }
  std::array watched{pollfd{output_.number(), POLLIN, 0}, pollfd{errors_.number(), POLLIN, 0},
                     pollfd{input.empty() ? -1 : input_.number(), POLLOUT, 0}};
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(patience).count();
  if (poll(watched.data(), watched.size(), static_cast<int>(milliseconds)) <= 0) return false;
  if (watched[0].revents != 0) read_some(output_, output);
  if (watched[1].revents != 0) read_some(errors_, errors);
  return true;
}

std::optional<ChildProcess::Ending> ChildProcess::ending() const {
  siginfo_t info{};
  waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT);
  if (info.si_pid == 0) return std::nullopt;
  return Ending::of(info.si_code == CLD_EXITED ? info.si_status : -info.si_status);
}

ChildProcess::Ending ChildProcess::Ending::of(int status) {
  // A shell reports its command's fatal signal as 128 plus the number.
  const int64_t signal = status < 0 ? -int64_t{status} : status - 128;
  if (signal > 0 && signal <= SIGSYS) {
    return {false, std::format("was killed by signal {} ({})", signal, sigdescr_np(static_cast<int>(signal)))};
  }
  return {status == 0, std::format("exited with status {}", status)};
}

}  // namespace litecheck::harness
