"""The kubelet's pod-resources socket, on python-h2. Like the real one, it sends a PING and a window update first."""

import socket
import threading

import h2.config
import h2.connection
import h2.events


def field(number, value):
    value = value.encode() if isinstance(value, str) else value
    length, rest = b"", len(value)
    while rest > 127:
        length, rest = length + bytes([rest & 127 | 128]), rest >> 7
    return bytes([number << 3 | 2]) + length + bytes([rest]) + value


def plugin(resource, *ids):
    topology = field(3, field(1, b"\x08\x01"))
    return field(2, field(1, resource) + b"".join(field(2, one) for one in ids) + topology)


def claim(driver, device):
    cdi = field(1, field(1, f"k8s.{driver}/claim=uid-{device}"))
    return field(5, field(2, "claim") + field(4, cdi + field(2, driver) + field(3, "node") + field(4, device)))


def listing(pods):
    """`pods` maps "namespace/pod/container" to its devices."""
    message = b""
    for name, devices in pods.items():
        namespace, pod, container = name.split("/")
        cpus = b"\x1a\x02\x01\x02\x30\x07"  # a packed field and a number, which we do not know
        message += field(1, field(1, pod) + field(2, namespace) + field(3, field(1, container) + devices + cpus))
    return b"\0" + len(message).to_bytes(4, "big") + message


class Kubelet:
    """`reply` is the body to send. `mood` is "", "limited", "hung" or "cut", or bytes to send in place of HTTP/2."""

    def __init__(self, folder, reply):
        self.path, self.reply, self.mood, self.calls = folder / "kubelet.sock", reply, "", 0
        self.flag = f"--kubelet.socket={self.path}"

    def __enter__(self):
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(self.path))
        self._listener.listen()
        self._thread = threading.Thread(target=self._accept)
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._listener.close()
        self.path.unlink()

    def _accept(self):
        while True:
            try:
                client, _ = self._listener.accept()
            except OSError:
                return
            with client:
                client.settimeout(10)
                try:
                    self._serve(client, self.mood, self.reply)
                except OSError:
                    pass  # the client gave up
            self.calls += 1

    def _serve(self, client, mood, body):
        if isinstance(mood, bytes):
            client.sendall(mood)
        peer = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        peer.initiate_connection()
        stream = None
        while data := client.recv(65536):
            if mood == "hung" or isinstance(mood, bytes):
                continue
            for event in peer.receive_data(data):
                if isinstance(event, h2.events.RequestReceived):
                    assert dict(event.headers)[b":path"] == b"/v1.PodResourcesLister/List"
                if isinstance(event, h2.events.DataReceived):
                    assert event.data == bytes(5)
                if isinstance(event, h2.events.StreamEnded):
                    peer.ping(bytes(8))
                    peer.increment_flow_control_window(5)
                    headers = [(":status", "200"), ("content-type", "application/grpc")]
                    refusal = [("grpc-status", "8"), ("grpc-message", "rejected by rate limit")] if mood == "limited" else []
                    peer.send_headers(event.stream_id, headers + refusal, end_stream=bool(refusal))
                    stream = None if refusal else event.stream_id
            while stream and body and (room := min(peer.local_flow_control_window(stream), 16384)):
                peer.send_data(stream, body[:room])
                body = body[room:]
            if stream and mood == "cut":
                return client.sendall(peer.data_to_send())
            if stream and not body:
                peer.send_headers(stream, [("grpc-status", "0")], end_stream=True)
                stream = None
            client.sendall(peer.data_to_send())
