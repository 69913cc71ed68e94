"""Certificates and password hashes, made by openssl and Python's bcrypt."""

import base64
import json
import ssl

import bcrypt

from support.harness import call


def issue(folder, name, issuer=None, names="IP:127.0.0.1", key=("ec", "-pkeyopt", "ec_paramgen_curve:P-256"), is_ca=False):
    """Writes NAME.crt and NAME.key, for 127.0.0.1. With no issuer, it is a CA."""
    signed = ["-CA", f"{issuer}.crt", "-CAkey", f"{issuer}.key", "-addext", f"basicConstraints=critical,CA:{str(is_ca).lower()}"] if issuer else []
    call("openssl", "req", "-x509", "-newkey", *key, "-nodes", "-subj", f"/CN={name}",
         "-addext", f"subjectAltName={names}", "-keyout", f"{name}.key", "-out", f"{name}.crt", *signed, cwd=folder)


def client(folder, trusts="ca", identity=None):
    context = ssl.create_default_context(cafile=folder / f"{trusts}.crt")
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # which wants key usages
    if identity:
        context.load_cert_chain(folder / f"{identity}.crt", folder / f"{identity}.key")
    return context


def users(cost=4, **passwords):
    return "basic_auth_users:\n" + "".join(f"  {name}: {bcrypt.hashpw(text.encode(), bcrypt.gensalt(cost)).decode()}\n"
                                           for name, text in passwords.items())


def login(name, password):
    return {"Authorization": "Basic " + base64.b64encode(f"{name}:{password}".encode()).decode()}


def inline(folder, **files):
    """Lines of tls_server_config that hold the files' text."""
    return "".join(f"  {key}: {json.dumps((folder / name).read_text())}\n" for key, name in files.items())


TLS = "tls_server_config:\n  cert_file: server.crt\n  key_file: server.key\n"
MUTUAL = TLS + "  client_auth_type: RequireAndVerifyClientCert\n  client_ca_file: ca.crt\n"
