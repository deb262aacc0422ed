#include "dispatch/communicator.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <list>

#include "core/errors.hpp"
#include "core/hash.hpp"
#include "core/string_utils.hpp"
#include "dispatch/launcher.hpp"

namespace pherosweep {
namespace {

/// Returns the name and version of the MPI library, such as "Open MPI v4.1.4".
std::string get_mpi_library_name() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string_view version(text.data());
  std::string name = replace_control_characters(version.substr(0, version.find_first_of(",\n")));
  name.erase(std::ranges::unique(name, [](char lhs, char rhs) { return lhs == ' ' && rhs == ' '; }).begin(),
             name.end());
  return name;
}

bool test_request(MPI_Request& request) {
  int is_complete = 0;
  MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE);
  return is_complete != 0;
}

}  // namespace

struct Communicator::PendingRequests {
  struct PendingMessage {
    Message message;
    MPI_Request request = MPI_REQUEST_NULL;
  };
  std::list<PendingMessage> outgoing;
  std::list<PendingMessage> incoming;
};

Communicator::Communicator() {
  if (is_launched_by_open_mpi()) launcher_pid_ = getppid();
  const LaunchInfo launch = detect_launch();
  if (launch.task_count == 1) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  // Under the launcher of a different MPI library each task is a singleton, and all would write the output as
  // rank 0.
  if (size_ != launch.task_count) {
    MPI_Finalize();
    throw InputError(
        fmt::format("the launcher started {} tasks ({}), but MPI_COMM_WORLD has size {}. This program is "
                    "built with {}: use that library's mpirun, or srun with an --mpi type that it supports",
                    launch.task_count, launch.variable, size_, get_mpi_library_name()));
  }
  pending_requests_ = std::make_unique<PendingRequests>();
}

Communicator::~Communicator() {
  if (pending_requests_) MPI_Finalize();
}

Communicator::NodeLocalValues Communicator::gather_on_node(const std::string& value) const {
  if (!pending_requests_) return {{value}, 0};
  // Nodes are identified by name, because MPI_Comm_split_type crashes Open MPI 4 if Slurm nodes share a host.
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int name_length = 0;
  MPI_Get_processor_name(name.data(), &name_length);
  const std::string node_hash = format_hash(hash_string(name.data()));
  const std::string send_buffer = node_hash + value;
  std::string receive_buffer(send_buffer.size() * static_cast<std::size_t>(size_), '\0');
  const auto length = static_cast<int>(send_buffer.size());
  // Not MPI_Allgather, in which two ranks connect to each other simultaneously. Over TCP, Open MPI 4 then
  // sometimes crashes in MPI_Finalize.
  MPI_Gather(send_buffer.data(), length, MPI_BYTE, receive_buffer.data(), length, MPI_BYTE, 0,
             MPI_COMM_WORLD);
  MPI_Bcast(receive_buffer.data(), length * size_, MPI_BYTE, 0, MPI_COMM_WORLD);

  NodeLocalValues node_values{{}, 0};
  for (int rank = 0; rank < size_; ++rank) {
    const std::string entry =
        receive_buffer.substr(static_cast<std::size_t>(rank) * send_buffer.size(), send_buffer.size());
    if (rank == rank_) node_values.local_rank = node_values.values.size();
    if (entry.starts_with(node_hash)) node_values.values.push_back(entry.substr(node_hash.size()));
  }
  return node_values;
}

void Communicator::send(int destination, Tag tag, std::string bytes) {
  auto& [message, request] = pending_requests_->outgoing.emplace_back(
      PendingRequests::PendingMessage{{rank_, tag, std::move(bytes)}});
  MPI_Isend(message.bytes.data(), static_cast<int>(message.bytes.size()), MPI_BYTE, destination,
            static_cast<int>(tag), MPI_COMM_WORLD, &request);
}

bool Communicator::are_sends_complete() {
  if (!pending_requests_) return true;
  std::erase_if(pending_requests_->outgoing,
                [](PendingRequests::PendingMessage& pending) { return test_request(pending.request); });
  return pending_requests_->outgoing.empty();
}

std::optional<Message> Communicator::receive() {
  // A rank can outlive a killed mpirun by seconds or indefinitely, and its journal lock would block a resume.
  if (launcher_pid_ != 0 && getppid() != launcher_pid_) std::raise(SIGKILL);
  if (!pending_requests_) return std::nullopt;
  are_sends_complete();
  // A failed probe still drives MPI's progress engine, so a second probe may succeed.
  for (int failed_probe_count = 0; failed_probe_count < 2;) {
    int has_message = 0;
    MPI_Message handle = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_message, &handle, &status);
    if (has_message == 0) {
      ++failed_probe_count;
      continue;
    }
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    auto& [message, request] = pending_requests_->incoming.emplace_back(
        PendingRequests::PendingMessage{{status.MPI_SOURCE, static_cast<Tag>(status.MPI_TAG),
                                         std::string(static_cast<std::size_t>(size), '\0')}});
    MPI_Imrecv(message.bytes.data(), size, MPI_BYTE, &handle, &request);
  }
  if (pending_requests_->incoming.empty() || !test_request(pending_requests_->incoming.front().request))
    return std::nullopt;
  Message message = std::move(pending_requests_->incoming.front().message);
  pending_requests_->incoming.pop_front();
  return message;
}

}  // namespace pherosweep
