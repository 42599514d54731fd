#include "server/http/peer_user.hpp"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

namespace hopstage {

namespace {

void describe_end(const sockaddr_storage& end, __be16& port, void* address) {
  if (end.ss_family == AF_INET) {
    const auto& four = reinterpret_cast<const sockaddr_in&>(end);
    port = four.sin_port;
    std::memcpy(address, &four.sin_addr, sizeof four.sin_addr);
  } else {
    const auto& six = reinterpret_cast<const sockaddr_in6&>(end);
    port = six.sin6_port;
    std::memcpy(address, &six.sin6_addr, sizeof six.sin6_addr);
  }
}

}  // namespace

std::optional<uid_t> peer_user(int tcp_socket) {
  sockaddr_storage ours{};
  sockaddr_storage theirs{};
  socklen_t size = sizeof ours;
  if (getsockname(tcp_socket, reinterpret_cast<sockaddr*>(&ours), &size) != 0 ||
      getpeername(tcp_socket, reinterpret_cast<sockaddr*>(&theirs), &size) != 0) {
    return std::nullopt;
  }

  struct {
    nlmsghdr header;
    inet_diag_req_v2 wanted;
  } question{};
  question.header = {sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0};
  question.wanted.sdiag_family = ours.ss_family;
  question.wanted.sdiag_protocol = IPPROTO_TCP;
  inet_diag_sockid& id = question.wanted.id;
  describe_end(theirs, id.idiag_sport, id.idiag_src);
  describe_end(ours, id.idiag_dport, id.idiag_dst);
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;

  struct {
    nlmsghdr header;
    inet_diag_msg found;
  } answer{};
  const int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (kernel < 0) return std::nullopt;
  const bool answered = send(kernel, &question, sizeof question, 0) == sizeof question &&
                        recv(kernel, &answer, sizeof answer, MSG_DONTWAIT) == sizeof answer &&
                        answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
  close(kernel);
  // A closed socket reads as root's, and in place of a missing one the kernel gives a listener.
  if (!answered || answer.found.idiag_inode == 0 || answer.found.id.idiag_dport != id.idiag_dport) {
    return std::nullopt;
  }
  return answer.found.idiag_uid;
}

}  // namespace hopstage
