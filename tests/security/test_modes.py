"""TLS, client certificates and passwords, as Prometheus and other clients meet them."""

import http.client
import threading
from concurrent.futures import ThreadPoolExecutor

from fakes.certificates import MUTUAL, TLS, client, inline, issue, login, users
from fakes.sysfs import write
from security.case import SecurityCase, status
from support.harness import eventually, main, run
from support.prometheus import Prometheus


class Modes(SecurityCase):
    def test_prometheus_scrapes_through_each_mode_and_only_with_its_credentials(self):
        hashes = users(prometheus="sésame")
        tls, mutual, basic, both = (self.serve(text, f"{n}.yml") for n, text in enumerate((TLS, MUTUAL, hashes, MUTUAL + hashes)))

        def https(identity=None):
            files = {"cert_file": f"{identity}.crt", "key_file": f"{identity}.key"} if identity else {}
            return {"scheme": "https", "tls_config": {"ca_file": "ca.crt"} | files}

        def password(text):
            return {"basic_auth": {"username": "prometheus", "password": text}}

        good = {"tls": (tls, https()), "mutual": (mutual, https("scraper")), "basic": (basic, password("sésame")),
                "both": (both, https("scraper") | password("sésame"))}
        bad = {"plain": (tls, {}), "no certificate": (mutual, https()), "stranger": (mutual, https("stranger")),
               "no password": (basic, {}), "wrong password": (both, https("scraper") | password("sesame"))}
        with Prometheus(self.folder, {job: (server.port, "1s", more) for job, (server, more) in (good | bad).items()}) as prometheus:
            prometheus.wait_for("count(count_over_time(up[1m]) > 2) == 9")
            self.assertEqual({series["metric"]["job"] for series in prometheus.query("last_over_time(gpu_up[1m])")}, set(good))
        self.assertEqual({status(basic, path=path) for path in ("/", "/-/healthy", "/-/status.js", "/none")}, {401})
        for number, server in enumerate((tls, mutual, basic, both)):
            result = run("healthcheck", f"--web.listen-address=:{server.port}", f"--web.config.file={self.folder}/{number}.yml")
            self.assertEqual(result.returncode, 0, result.stderr)

    def test_headers_stay_on_their_line(self):
        server = self.serve(TLS + 'http_server_config:\n  headers:\n    X-Frame-Options: deny\n    X-XSS-Protection: "a\\r\\nb: c"')
        headers = server.request(tls=client(self.folder)).headers
        self.assertEqual((headers["X-Frame-Options"], headers["X-XSS-Protection"], headers["b"]), ("deny", "a  b: c", None))

    def test_keys_in_the_file_itself_with_a_chain(self):
        issue(self.folder, "middle", "ca", is_ca=True)
        issue(self.folder, "leaf", "middle")
        write(self.folder / "chain.crt", (self.folder / "leaf.crt").read_text() + (self.folder / "middle.crt").read_text())
        server = self.serve("tls_server_config:\n  client_auth_type: RequireAndVerifyClientCert\n"
                            + inline(self.folder, cert="chain.crt", key="leaf.key", client_ca="ca.crt"))
        self.assertEqual([status(server, tls=client(self.folder, identity=name)) for name in (None, "scraper", "stranger")], [None, 200, None])

    def test_every_variant_of_a_hash_that_go_takes(self):
        digest = users(a="sésame").split("$2b")[1].strip()
        server = self.serve("basic_auth_users:\n" + "".join(f"  '{variant}': $2{variant}{digest}\n" for variant in ("", "a", "x", "y"))
                            + f"  block: |\n    $2b{digest}\n  damaged: $2b{digest[:9]}!{digest[10:]}\n")
        for name in ("", "a", "x", "y", "block"):
            self.assertEqual([status(server, headers=login(name, password)) for password in ("sésame", "sesame")], [200, 401])
        self.assertEqual(status(server, headers=login("damaged", "sésame")), 401)

    def test_renewals_need_no_restart_and_half_of_one_changes_nothing(self):
        server, old = self.serve(MUTUAL), client(self.folder, "ca", "scraper")
        issue(self.folder, "renewed", "other")
        (self.folder / "renewed.crt").replace(self.folder / "server.crt")
        eventually(lambda: self.assertEqual(status(server, tls=old), 200) or "keeping the last good" in server.log())
        self.assertEqual(run("healthcheck", f"--web.listen-address=:{server.port}", f"--web.config.file={self.folder}/web.yml").returncode, 0)
        (self.folder / "renewed.key").replace(self.folder / "server.key")
        eventually(lambda: status(server, tls=client(self.folder, "other", "scraper")) == 200)
        write(self.folder / "ca.crt", (self.folder / "other.crt").read_bytes())
        eventually(lambda: status(server, tls=client(self.folder, "other", "stranger")) == 200)
        self.assertIsNone(status(server, tls=client(self.folder, "other", "scraper")))

    def test_a_changed_password_holds_at_once_and_a_cut_file_opens_nothing(self):
        server, tls = self.serve(TLS + users(a="old")), client(self.folder)
        self.assertEqual(status(server, tls=tls, headers=login("a", "old")), 200)
        write(self.folder / "web.yml", TLS + users(a="new"))
        eventually(lambda: status(server, tls=tls, headers=login("a", "old")) == 401)
        write(self.folder / "web.yml", TLS)
        eventually(lambda: self.assertEqual(status(server, tls=tls), 401) or "takes a restart" in server.log())
        self.assertEqual(status(server, tls=tls, headers=login("a", "new")), 200)

    def test_wrong_passwords_do_not_starve_a_right_one(self):
        server, done, refusals = self.serve(users(cost=8, known="right", new="right too")), threading.Event(), []
        self.assertEqual(status(server, headers=login("known", "right")), 200)

        def guess(number):
            for attempt in range(300):
                refusals.append(status(server, headers=login("known", f"{number} {attempt}")))
                if done.wait(0.1):
                    return

        with ThreadPoolExecutor(150) as pool:
            guesses = [pool.submit(guess, number) for number in range(150)]
            try:
                eventually(lambda: 429 in refusals)
                self.assertEqual({status(server, headers=login("known", "right")) for _ in range(20)}, {200})
                first_scrape = http.client.HTTPConnection("127.0.0.1", server.port, timeout=20, source_address=("127.0.0.2", 0))
                first_scrape.request("GET", "/metrics", headers=login("new", "right too"))
                self.assertEqual(first_scrape.getresponse().status, 200)
                self.assertFalse(all(future.done() for future in guesses))
            finally:
                done.set()
        self.assertEqual(set(refusals), {401, 429})


if __name__ == "__main__":
    main()
