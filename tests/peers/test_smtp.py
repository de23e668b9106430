"""A whole lab and an SMTP server that greylists. It waits for the lab's real minute between tries."""

from tests.support.lab import embedded_lab, wait_for
from tests.support.processes.smtp import smtp_server


class Greylist:
    def __init__(self):
        self.seen, self.delivered = set(), []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.seen:
            self.seen.add(address)
            return "451 Try again later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.delivered += envelope.rcpt_tos
        return "250 OK"


def test_an_invitation_that_was_put_off_arrives_though_the_lab_restarts(tmp_path):
    with smtp_server(mail := Greylist()) as port:
        env = {"HOLOLAB_MAIL_URL": f"smtp://127.0.0.1:{port}"}
        with embedded_lab(tmp_path, **env) as lab:
            lab.add_person("operator").api("people", {"email": "ada@example.edu", "role": "member"})
            wait_for(lambda: mail.seen, "the first try")
        with embedded_lab(tmp_path, **env):
            assert wait_for(lambda: mail.delivered, "the second try", 180) == ["ada@example.edu"]
