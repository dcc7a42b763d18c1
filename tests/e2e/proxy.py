"""nginx, with a configuration from the docs."""
import re
import socket
import ssl
import subprocess

from harness import ROOT, wait_for


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def start_proxy(case, page, port, places):
    """`places` has a replacement for each daemon's address. Returns a way to wrap a socket."""
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=game.example.com",
                    "-keyout", "game.key", "-out", "game.crt"],
                   cwd=case.folder, check=True, capture_output=True)
    server = re.search(r"```nginx\n(.*?)```", (ROOT / page).read_text(), re.S)[1]
    for old, new in {**places, "listen 443": f"listen 127.0.0.1:{port}", "/etc/ssl/": ""}.items():
        assert old in server, old
        server = server.replace(old, new)
    assert all(place == "127.0.0.1" for place in re.findall(r"\d+\.\d+\.\d+\.\d+", server))
    folders = "".join(f"{kind}_temp_path {kind};" for kind in
                      ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    config = case.file("nginx.conf", "daemon off; master_process off; pid pid; events {}"
                                     "error_log stderr;"
                                     f"http {{ access_log off; {folders} {server} }}")
    case.start(["nginx", "-p", case.folder, "-c", config])
    wait_for(lambda: is_listening(port))
    trust = ssl.create_default_context(cafile=case.folder / "game.crt")
    return lambda plain: trust.wrap_socket(plain, server_hostname="game.example.com")
