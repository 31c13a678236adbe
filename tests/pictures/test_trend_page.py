"""The page of a trend."""
from history import History, costs
from pages import HOSTILE, PageCase


class Trend(PageCase, History):
    def setUp(self):
        super().setUp()
        self.history(40, lambda n: costs(**{HOSTILE: 60 if n >= 25 else 20}), noise=0.002)
        self.show("trend", "runs", "--by=build")

    def test_a_point_leads_to_the_diff_across_it(self):
        browser = self.browser
        self.assertEqual(browser.texts("#charts h2"), ["Total", "Elapsed", HOSTILE])
        browser.click(".chart .dots")
        self.assertRegex(self.text("#point"), "Across build=(19|20)")
        self.assertLess(abs(float(self.cells("#parts")[0][0][:-1])), 0.5)
        self.assertNotIn("Coloured by change", self.visible_text())
        browser.click(".chart .step")
        self.assertEqual(self.text("#point"), "Across build=25")
        self.assertEqual({row[3]: round(float(row[0][:-1])) for row in self.cells("#parts")[:2]}, {"Total": 10, HOSTILE: 10})
        self.assertRegex(self.text("#findings"), "&k: 20.0 ms → 60.0 ms")
        self.assertRegex(self.frames()[2], r"main \+9\.\d\d%")
        browser.press("ArrowRight")
        self.assertEqual(self.text("#point"), "Across build=26")
        browser.back()
        self.assertEqual(self.text("#point"), "Across build=25")

    def test_it_is_accessible(self):
        self.assert_accessible({})
