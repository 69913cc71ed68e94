"""What promtool says of a web configuration is what gputally does with it."""

import re
import subprocess

from fakes.certificates import MUTUAL, TLS, inline, issue, users
from fakes.sysfs import write
from security.case import SecurityCase
from support.harness import COMMAND, Program, eventually, main

HASH = users(a="b").split()[-1]
CIPHERS = [f"TLS_{exchange}_WITH_{cipher}" for exchange in ("RSA", "ECDHE_RSA", "ECDHE_ECDSA")
           for cipher in ("AES_128_CBC_SHA", "AES_256_CBC_SHA", "AES_128_GCM_SHA256", "AES_256_GCM_SHA384")]
CIPHERS += [f"TLS_{name}CHACHA20_POLY1305_SHA256" for name in ("", "ECDHE_RSA_WITH_", "ECDHE_ECDSA_WITH_")]
# What a promtool of another version may not know.
OF_OTHER_VERSIONS = r"field (cert|key|client_ca|client_allowed_sans|rate_limit) not found|unknown cipher: TLS_RSA_WITH_AES"

TAKEN = [
    "", "# nothing", "---", "{}", "null", "tls_server_config:", "tls_server_config: {}", "basic_auth_users:", "basic_auth_users: {}",
    "http_server_config:", "http_server_config: {http2: true}", "http_server_config: {http2: off, headers: ~}",
    "tls_server_config: {min_version: TLS13}", "tls_server_config: {cert_file: '', key_file: '', client_auth_type: ''}",
    '{"tls_server_config": {"cert_file": "server.crt", "key_file": "server.key"}}',
    "tls_server_config: {<<: {cert_file: server.crt}, key_file: server.key}", TLS + "---\n" + TLS,
    TLS.replace("server.crt", "both.pem").replace("server.key", "both.pem"), TLS.replace("server.", "rsa."), TLS.replace("server.", "ed."),
    *(TLS + "  " + line for line in (
        'client_ca_file: ""', "client_ca_file:", "client_auth_type: NoClientCert", "client_auth_type: RequireAndVerifyClientCert",
        "client_auth_type: RequestClientCert", "client_auth_type: RequireAnyClientCert", "client_auth_type: RequireClientCert",
        "min_version: TLS10", "max_version: TLS11", "min_version:", "prefer_server_cipher_suites: no", "prefer_server_cipher_suites: True",
        "cipher_suites: []", "curve_preferences: [CurveP256, CurveP384, CurveP521, X25519]", "client_allowed_sans: [a, 1]", "client_allowed_sans: []",
        "cert: ignored", *(f"cipher_suites: [{name}]" for name in CIPHERS))),
    MUTUAL, MUTUAL.replace("ca.crt", "ca.key"), MUTUAL.replace("RequireAndVerify", "Request"),
    *(f"basic_auth_users: {{{entry}}}" for entry in (f"'a:b': {HASH}", f"1: {HASH}", f"a: &h {HASH}, b: *h", f"a: {HASH[:-1]}",
                                                     f"a: {HASH.replace('$04$', '$31$')}")),
    "http_server_config:\n  headers:\n    Content-Security-Policy: |\n      default-src 'self';\n      img-src é\n    X-XSS-Protection: 0\n"
    "    X-Frame-Options: sameorigin\n    X-Content-Type-Options: nosniff\n    Strict-Transport-Security:",
    *(f"rate_limit: {limit}" for limit in ("", "{burst: 20}", "{interval: 1s, burst: 20}", "{interval: 1m0.5s}", "{interval: 500us, burst: 0x10}",
                                           "{interval: 0}", "{interval: 1000000, burst: 1}", "{interval: -1s, burst: -1}"))]
REFUSED = [
    "[]", "other: 1", "tls_server_config: []", "tls_server_config: {cert_file: server.crt}", "tls_server_config: {client_auth_type: NoClientCert}",
    *(TLS + "  " + line for line in ("client_ca_file: ca.crt", "client_auth_type: Any", "min_version: 1.2", "min_version: ''", "other: 1", "key_file: x",
                                     "cipher_suites: [TLS_RSA_WITH_RC4_128_SHA]", "cipher_suites: TLS_AES_128_GCM_SHA256", "curve_preferences: [P-256]")),
    MUTUAL.replace("ca.crt", "none.crt"), "basic_auth_users: {a: b}", "basic_auth_users: {a: }", f"basic_auth_users: {{a: {HASH[:-2]}}}",
    "http_server_config: {http2: maybe}", "http_server_config: {headers: {Server: x}}", "http_server_config: {headers: {X-Content-Type-Options: x}}",
    "rate_limit: {burst: many}", "rate_limit: {interval: soon}"]


class Toolkit(SecurityCase):
    def verdicts(self, text):
        """promtool's complaint, and whether gputally starts."""
        file = self.folder / "web.yml"
        write(file, text)
        theirs = subprocess.run(["promtool", "check", "web-config", file], capture_output=True, text=True)
        with Program([*COMMAND, "--demo", "--web.listen-address=127.0.0.1:0", f"--web.config.file={file}"]) as ours:
            eventually(lambda: ours.process.poll() is not None or "listening on" in ours.log())
            starts = ours.process.poll() is None
            ours.process.kill()  # a clean stop takes half a second
        return theirs.stderr if theirs.returncode else "", starts

    def test_what_it_takes_starts(self):
        issue(self.folder, "rsa", key=["rsa:1024"])
        issue(self.folder, "ed", key=["ed25519"])
        write(self.folder / "both.pem", (self.folder / "server.key").read_text() + (self.folder / "server.crt").read_text())
        for text in [*TAKEN, "tls_server_config:\n" + inline(self.folder, cert="server.crt", key="server.key"), TLS.encode("utf-16")]:
            with self.subTest(text=text):
                complaint, starts = self.verdicts(text)
                self.assertTrue(starts)
                self.assertTrue(not complaint or re.search(OF_OTHER_VERSIONS, complaint), complaint)

    def test_what_it_refuses_does_not(self):
        for text in REFUSED:
            with self.subTest(text=text):
                complaint, starts = self.verdicts(text)
                self.assertEqual((bool(complaint), starts), (True, False))


if __name__ == "__main__":
    main(needs_program="promtool")
