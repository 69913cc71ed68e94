"""The web configuration as people save it, and what stops start-up."""

from fakes.certificates import MUTUAL, TLS, client, issue, login, users
from fakes.sysfs import write
from support.example import call, code_blocks
from support.harness import Exporter, TestCase, main, run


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
        for saved in (text, "\ufeff" + text.replace("\n", " \r\n"), "---\n# note\n" + text.replace("  ", "    ").replace("TLS12", "tls12") + "---"):
            write(self.file, saved.encode())
            with Exporter("--demo", f"--web.config.file={self.file}") as exporter:
                tls = client(self.folder, identity="ca")
                self.assertEqual([exporter.request(tls=tls, headers=headers).status for headers in (login("a", "b"), {})], [200, 401])

    def test_a_bad_file_stops_start_up_with_its_cause(self):
        call("openssl", "pkey", "-in", "server.key", "-aes128", "-passout", "pass:x", "-out", "locked.key", cwd=self.folder)
        for text, cause in {
                "": "sets neither", "basic_auth_users: {}": "sets neither", "tls_server_config:": ":1: 'tls_server_config' has no value",
                "just words": "key: value", "a: [": r"web.yml:\d", "[" * 9000: r"web.yml:\d", "#" * 2 ** 21: "limit of 1 MiB",
                TLS.encode("utf-16"): "UTF-16", TLS.replace("  ", "\t"): "not tabs",
                TLS.replace("\n", "\r").encode(): "end in CR", TLS.replace(": ", ":\xa0"): "no-break space",
                TLS.replace("tls_", "TLS_"): "letter case", TLS + "rate_limit: {burst: 1}": ":4: 'rate_limit' is not supported",
                TLS + "  client_allowed_sans: [a]": "'client_allowed_sans' is not supported",
                TLS + "  min_version: TLS11": "only TLS12, TLS13", TLS + "  min_version: TLS13\n  max_version: TLS12": "above max_version",
                TLS + "  key_file: server.key": "set twice", TLS + "---\n" + users(a="b"): "one YAML document",
                TLS + "  client_ca_file: ca.crt": "go together", MUTUAL.replace("  client_ca_file: ca.crt", ""): "go together",
                MUTUAL.replace("AndVerify", "Any"): "'RequireAnyClientCert' is not supported",
                MUTUAL.replace("ca.crt", "ca.key"): "ca.key: expected certificates",
                TLS.replace("  key_file: server.key", ""): "both cert_file and key_file", TLS.replace("server.crt", "none.crt"): "none.crt: No such file",
                TLS.replace("server.crt", "web.yml"): "expected a certificate", TLS.replace("server.key", "ca.key"): "ca.key: expected the certificate's key",
                TLS.replace("server.key", "locked.key"): "no passphrase", TLS + "http_server_config: {http2: true}": "only false",
                TLS + 'http_server_config: {headers: {X-Frame-Options: "a\\r\\nb: c"}}': "one line",
                "basic_auth_users: {a: hunter2}": "'a' is not a bcrypt hash", users(a="b").replace("$04$", "$31$"): "cost 4 to 15"}.items():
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
