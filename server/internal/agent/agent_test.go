package agent

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"testing"
)

func TestBrowsersAndAppsArePeople(t *testing.T) {
	for _, userAgent := range []string{
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 Instagram 350.0",
		"Mozilla/5.0 (Linux; Android 13; CUBOT KingKong) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0 Mobile Safari/537.36",
		"Mozilla/5.0 (compatible; MSIE 10.0; Windows NT 6.2; Trident/6.0)",
		"com.netflix.ios/17.0 CFNetwork/1498.700.2 Darwin/23.6.0",
		"Dalvik/2.1.0 (Linux; U; Android 14; Pixel 8 Build/AP1A)",
		"Notes/4.9 CFNetwork/1498.700.2 Darwin/23.6.0",
		"Lynx/2.9.0 libwww-FM/2.14 SSL-MM/1.4.1 GNUTLS/3.7.9",
		"Links (2.28; Linux 6.1 x86_64; GNU C 12.2; text)",
		"w3m/0.5.3+git20230121",
	} {
		if IsBot(userAgent) {
			t.Errorf("%q is taken for a bot", userAgent)
		}
	}
}

func TestCrawlersPreviewsMonitorsAndScriptsAreBots(t *testing.T) {
	for _, userAgent := range []string{
		"", "curl/8.5.0", "python-requests/2.32", "Java-http-client/17.0.15", "Go-http-client/1.1", "okhttp/4.12", "node", "Mozilla/5.0",
		"Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
		"Slackbot-LinkExpanding 1.0", "WhatsApp/2.23.20.0 A", "facebookexternalhit/1.1", "TelegramBot (like TwitterBot)",
		"Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5",
		"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) HeadlessChrome/140.0.0.0 Safari/537.36",
		"Mozilla/5.0 (compatible; Newcomer/0.1)", "Mozilla/5.0 (compatible; Meltwater/1.0)",
	} {
		if !IsBot(userAgent) {
			t.Errorf("%q is taken for a person", userAgent)
		}
	}
}

func TestMostLabelledAgentsAreJudgedRightly(t *testing.T) {
	dir := os.Getenv("WAYPOST_TEST_DATA")
	if dir == "" {
		t.Skip("needs labelled agents: make test DATA=<folder with useragents.csv>")
	}
	file, err := os.Open(filepath.Join(dir, "useragents.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	total, calledBots := map[string]int{}, map[string]int{}
	for _, row := range rows[1:] {
		if total[row[0]]++; IsBot(row[1]) {
			calledBots[row[0]]++
		}
	}
	t.Logf("called bots: %d of %d bots, %d of %d people", calledBots["bot"], total["bot"], calledBots["human"], total["human"])
	if calledBots["bot"]*100 <= total["bot"]*90 || calledBots["human"]*100 > total["human"]*3 {
		t.Error("want over 90% of bots and at most 3% of people")
	}
}
