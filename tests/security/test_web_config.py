"""The web configuration as people save it, and what stops start-up."""

from fakes.certificates import TLS, client, issue, login, users
from fakes.sysfs import write
from support.example import code_blocks
from support.harness import Exporter, TestCase, call, main, run


class WebConfig(TestCase):
    def setUp(self):
        super().setUp()
        issue(self.folder, "ca")
        issue(self.folder, "server", "ca")
        self.file = self.folder / "web.yml"

    def test_the_documented_file_works_however_it_was_saved(self):
        text = code_blocks("security.md", "yaml")[0].split("basic_auth_users")[0] + users(a="b")
        for name in ("server.crt", "server.key"):
            write(self.folder / name, b"\xef\xbb\xbf" + (self.folder / name).read_bytes().replace(b"\n", b"\r\n"))
        for saved in (text, "\ufeff" + text.replace("\n", " \r\n"), "---\n# note\n" + text.replace("  ", "    ").replace("TLS12", "tls12") + "---",
                      text.replace("\n", "\r"), text.encode("utf-16"), ("\ufeff" + text).encode("utf-16-be")):
            write(self.file, saved if isinstance(saved, bytes) else saved.encode())
            with Exporter("--demo", f"--web.config.file={self.file}") as exporter:
                tls = client(self.folder, identity="ca")
                self.assertEqual([exporter.request(tls=tls, headers=headers).status for headers in (login("a", "b"), {})], [200, 401])

    def test_a_bad_file_stops_start_up_with_its_cause(self):
        call("openssl", "pkey", "-in", "server.key", "-aes128", "-passout", "pass:x", "-out", "locked.key", cwd=self.folder)
        for text, cause in {
                "just words": "key: value", "a: [": r"web.yml:\d", "[" * 9000: r"web.yml:\d", "#" * 2 ** 21: "limit of 1 MiB",
                TLS.encode("utf-16-le"): "UTF-16", TLS.replace("  ", "\t"): "not tabs", TLS.replace(": ", ":\xa0"): "no-break space",
                TLS.replace("  ", ""): ":2: 'cert_file' is not known", TLS.replace("tls_", "TLS_"): "letter case",
                TLS + "allow: [a]": ":4: 'allow' is not known", TLS + "  client_allowed_sans: a": "expected a list",
                TLS + "  min_version: SSL3": "only TLS10, TLS11", TLS + "  cipher_suites: [RC4]": "'RC4' is not known",
                TLS + "  key_file: server.key": "set twice", "tls_server_config: &a {<<: *a}": "too many maps",
                TLS + "  client_ca_file: ca.crt": "needs a client_auth_type", "rate_limit: {interval: 1d}": "not a duration",
                TLS.replace("  key_file: server.key", ""): "both cert_file and key_file", TLS.replace("server.crt", "none.crt"): "none.crt: No such file",
                TLS.replace("server.crt", "web.yml"): "expected a certificate", TLS.replace("server.key", "ca.key"): "ca.key: expected the certificate's key",
                TLS.replace("server.key", "locked.key"): "no passphrase", TLS.replace("key_file: server.key", "key: hunter2"): "key: expected the certificate's key",
                "basic_auth_users: {a: hunter2}": "'a' is not a bcrypt hash", users(a="b").replace("$04$", "$32$"): "not a bcrypt hash"}.items():
            with self.subTest(cause=cause):
                write(self.file, text)
                result = run("--demo", "--web.listen-address=127.0.0.1:0", f"--web.config.file={self.file}")
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, cause)
                self.assertNotRegex(result.stderr, "listening|hunter2")

    def test_an_empty_name_is_no_way_to_plain_http(self):
        self.assertEqual(run("--demo", "--web.listen-address=127.0.0.1:0", "--web.config.file", "").returncode, 1)


if __name__ == "__main__":
    main()
