"""The page for everyone: narrow and wide, light and dark, and in Firefox."""
import json
import os
import socket
import subprocess
import time

import gate
from capture import capture_of
from harness import PROGRAMS, needs, needs_recording
from pages import PageCase, usual_capture, waiting_capture
from recording import EVERY_FAULT, Recording

LONG = "a_namespace::" * 30 + "and_a_name"


class Access(PageCase, Recording):
    def test_the_views_of_a_profile(self):
        self.show(capture=usual_capture(is_shared=True))
        self.assert_accessible(dict(view="flame", search="lookup", match=1), dict(view="functions"), dict(view="hierarchy"), dict(view="tables"))
        self.show(capture=waiting_capture())
        self.assert_accessible(dict(event="wall", time="0.05,0.5", hide="main"))

    @needs_recording
    def test_source(self):
        self.record_whole(*EVERY_FAULT, "-o", "lines.data", self.compile("hot_line.c", "-O2"))
        self.show("lines.data", "--with-source", "--source-dir", PROGRAMS)
        self.assert_accessible(dict(view="source", function="work"))

    def test_a_comparison(self):
        for name, encode in ("base.data", 2000), ("new.data", 3000):
            self.save(capture_of({"main;parse": 8000, f"main;{LONG}": encode}, gate.CLOCK, period=gate.MILLISECOND), name)
        self.show("diff", "base.data", "new.data")
        self.assert_accessible({}, dict(view="tables"))

    def test_a_long_name_leaves_its_share_in_sight(self):
        self.browser.resize(400)
        self.show(capture=capture_of({f"main;{LONG}": 3, "main": 1}))
        self.browser.click(".frame", "a_name")
        self.assertTrue(self.text("#status").startswith("75.00%"))
        for view in "functions", "hierarchy":
            self.visit(view=view)
            self.assertLess(self.browser.box(f"#{view}-view .share", "75.00%")["right"], 400)
            self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 400)


@needs("firefox-esr")
class Firefox(PageCase, Recording):
    def start_firefox(self):
        """Returns what sends it a command of Marionette."""
        settings = {"marionette.port": 0, "network.proxy.type": 1, "network.dns.disabled": True, "network.captive-portal-service.enabled": False,
                    "network.connectivity-service.enabled": False}
        self.write("firefox/user.js", "".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items()))
        self.start("firefox-esr", "--headless", "--marionette", "--offline", "--profile", "firefox", env={**os.environ, "HOME": str(self.folder)}, stdout=subprocess.DEVNULL)
        port = self.folder / "firefox/MarionetteActivePort"
        self.wait_until(lambda: port.exists() and port.read_text())
        link = self.enterContext(socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=120)).makefile("rwb")

        def receive():
            return json.loads(link.read(int(b"".join(iter(lambda: link.read(1), b":")))))

        def send(command, **parameters):
            message = json.dumps([0, time.monotonic_ns() % 2**31, f"WebDriver:{command}", parameters]).encode()
            link.write(b"%d:%s" % (len(message), message))
            link.flush()
            _, _, error, result = receive()
            self.assertIsNone(error)
            return result

        receive()
        send("NewSession")
        return send

    def test_a_link_a_click_and_back(self):
        self.show(capture=waiting_capture())
        send = self.start_firefox()

        def texts(selector):
            return send("ExecuteScript", script="return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", args=[selector])["value"]

        send("Navigate", url=(self.folder / "out.html").as_uri() + "#event=wall&time=0.1,0.6&search=nap")
        self.assertEqual((texts("#found"), texts(".match .name"), len(texts(".plot"))), (["50.00% (500.00 ms) in nap"], ["nap"], 2))
        for selector in "#flame .match rect", "#functions-tab":
            send("ElementClick", id=next(iter(send("FindElement", using="css selector", value=selector)["value"].values())))
        self.assertEqual(texts("#callees .name"), ["nap", "[wait: sleep]"])
        send("Back")
        self.assertEqual(texts("#tabs [aria-current=true]"), ["Flame graph"])
        self.assertNotIn("lock", texts("#flame .name"))
