"""Each setting that keeps somebody out does so."""

import subprocess

from fakes.certificates import MUTUAL, TLS, client, issue, login, users
from fakes.sysfs import write
from security.case import SecurityCase, status
from support.harness import eventually, main, run


def shakes_hands(server, *options):
    return 0 == subprocess.run(["openssl", "s_client", "-connect", f"127.0.0.1:{server.port}", "-cipher", "ALL@SECLEVEL=0", *options],
                               stdin=subprocess.DEVNULL, capture_output=True).returncode


class Restrictions(SecurityCase):
    def statuses(self, server, *identities):
        return [status(server, tls=client(self.folder, identity=name)) for name in identities]

    def test_versions(self):
        for number, (settings, minors) in enumerate({"": "23", "  min_version: TLS13": "3", "  min_version: TLS11\n  max_version: TLS12": "12",
                                                     "  max_version: TLS11": "", "  cipher_suites: [TLS_AES_128_GCM_SHA256]": "3"}.items()):
            server = self.serve(TLS + settings, f"{number}.yml")
            self.assertEqual("".join(minor for minor in "123" if shakes_hands(server, f"-tls1_{minor}")), minors, settings)
            self.assertFalse(shakes_hands(server, "-tls1"))

    def test_ciphers_and_curves_also_after_a_reload(self):
        server = self.serve(TLS)
        offers = [("-tls1_2", "-cipher", f"ECDHE-ECDSA-{name}") for name in ("AES128-GCM-SHA256", "AES256-GCM-SHA384", "AES128-SHA")]
        offers += [("-tls1_3", "-ciphersuites", f"TLS_AES_{name}") for name in ("128_GCM_SHA256", "256_GCM_SHA384")]
        offers += [("-tls1_3", "-groups", name) for name in ("X25519", "P-384")]
        self.assertEqual([shakes_hands(server, *offer) for offer in offers], [True, True, False, True, True, True, True])
        write(self.folder / "web.yml", TLS + "  curve_preferences: [CurveP384, CurveP256, CurveP384]\n  cipher_suites: "
              "[TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA, TLS_AES_256_GCM_SHA384]")
        eventually(lambda: not shakes_hands(server, *offers[0]))
        self.assertEqual([shakes_hands(server, *offer) for offer in offers], [False, True, True, False, True, False, True])

    def test_each_type_of_client_authentication(self):
        for kind, expected in {"RequestClientCert": [200, 200, 200], "RequireAnyClientCert": [None, 200, 200], "RequireClientCert": [None, 200, 200],
                               "VerifyClientCertIfGiven": [200, 200, None], "RequireAndVerifyClientCert": [None, 200, None]}.items():
            server = self.serve(MUTUAL.replace("RequireAndVerifyClientCert", kind), f"{kind}.yml")
            self.assertEqual(self.statuses(server, None, "scraper", "stranger"), expected, kind)

    def test_with_no_usable_ca_nobody_is_trusted(self):
        for number, text in enumerate((MUTUAL.replace("ca.crt", "ca.key"), MUTUAL.replace("  client_ca_file: ca.crt", ""))):
            server = self.serve(text, f"{number}.yml")
            self.assertEqual(self.statuses(server, None, "scraper", "ca"), [None] * 3)
            self.assertIn("level=warn", server.log())

    def test_allowed_names(self):
        good = {"dns": "DNS:other.test,DNS:a.test", "email": "email:p@a.test", "uri": "URI:spiffe://a.test/p", "v4": "IP:10.0.0.1", "v6": "IP:fd00:0::1"}
        bad = {"wildcard": "DNS:*.test", "longer": "DNS:a.test.evil", "neighbour": "IP:10.0.0.10", "a.test": "DNS:common-name.test"}
        for name, names in (good | bad).items():
            issue(self.folder, name, "ca", names)
        issue(self.folder, "forged", "other", "DNS:a.test")
        allowed = "  client_allowed_sans: [a.test, p@a.test, 'spiffe://a.test/p', 10.0.0.1, 'fd00::1']\n"
        server = self.serve(MUTUAL.replace("RequireAndVerifyClientCert", "VerifyClientCertIfGiven") + allowed)
        self.assertEqual(self.statuses(server, *good), [200] * 5)
        self.assertEqual(self.statuses(server, *bad, "forged", None), [None] * 6)

        write(self.folder / "web.yml", MUTUAL)
        eventually(lambda: self.assertEqual(self.statuses(server, "scraper"), [None]) or "takes a restart" in server.log())
        self.assertEqual(self.statuses(self.serve(MUTUAL + "  client_allowed_sans: []", "empty.yml"), "dns"), [None])
        # The toolkit would let everybody in for these two.
        self.assertEqual(self.statuses(self.serve(TLS + allowed, "unasked.yml"), None, "forged"), [None, None])
        self.assertEqual(status(self.serve("tls_server_config:\n" + allowed, "plain.yml")), 403)

    def test_the_rate_limit_comes_before_passwords(self):
        server = self.serve("rate_limit: {burst: 3, interval: 1h}\n" + users(a="b"))
        self.assertEqual([status(server, headers=login("a", password)) for password in "bxbbx"], [200, 401, 200, 429, 429])
        self.assertEqual(run("healthcheck", f"--web.listen-address=:{server.port}").returncode, 0)
        quick = self.serve("rate_limit: {burst: 1, interval: 1500ms}", "quick.yml")
        eventually(lambda: status(quick) == 429)
        eventually(lambda: status(quick) == 200)

    def test_passwords_hold_in_a_second_document_and_when_added_to_an_empty_file(self):
        self.assertEqual(status(self.serve("http_server_config: {http2: true}\n---\n" + users(a="b"), "two.yml")), 401)
        server = self.serve("")
        self.assertEqual(status(server), 200)
        self.assertIn("neither TLS nor passwords", server.log())
        write(self.folder / "web.yml", TLS + users(a="b"))
        eventually(lambda: status(server) == 401)
        self.assertIn("switching TLS on takes a restart", server.log())


if __name__ == "__main__":
    main()
