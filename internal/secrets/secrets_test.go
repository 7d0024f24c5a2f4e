package secrets

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestValuesInFilesAsPeopleWriteThem(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("KEY=made-up-1\r\n")
	for _, c := range []struct{ name, text, secret string }{
		{".env", "A=1\nKEY=made-up-1\n", "made-up-1"},
		{".env", "\ufeffKEY=made-up-1\r\nB=2\r\n", "made-up-1"},
		{".env", "A=1\rKEY=made-up-1\r", "made-up-1"},
		{".env", wide, "made-up-1"},
		{".env", "no assignment here\n\nexport KEY = made-up-1 # a comment\n", "made-up-1"},
		{".env", "KEY=made#up-1", "made#up-1"},
		{".env", "KEY=[made-up-1", "[made-up-1"},
		{".env", "# KEY=made-up-1", "made-up-1"},
		{".env", "A=it's\nKEY='made up 1'\n", "made up 1"},
		{".env", "A=\"unclosed\nKEY=\"made-up-1\"\n", "made-up-1"},
		{".env", `KEY="first-line\nmade-up-1"`, "made-up-1"},
		{".env", "KEY=\"first-line\nmade up 1\n\"", "made up 1"},
		{"api/.ENV.local", "URL=postgres://me:made%2Dup-1@db/shop", "made-up-1"},
		{"deploy/prod.env", "KEY: made-up-1", "made-up-1"},
		{".npmrc", "//host/:_authToken=made-up-1", "made-up-1"},
		{".netrc", "machine host login me password made-up-1", "made-up-1"},
		{"key.pem", "-----BEGIN KEY-----\nbWFkZS11cC0x==\n-----END KEY-----\n", "bWFkZS11cC0x=="},
		{"token.txt", "made-up-1\n", "made-up-1"},
		{"credentials.json", `{"id":"other-value","any":"made-up-1"}`, "made-up-1"},
		{"settings.json", `{"port":1,"hosts":["a"],"dbPassword":"made-up-1"}`, "made-up-1"},
		{"config/database.yml", "test:\n  password: made-up-1\n", "made-up-1"},
		{".env", "KEY={made-up-1}", "{made-up-1}"},
		{".env", `KEY={"a": "made-up-1", "b": "a longer value"}`, "made-up-1"},
		{".env", "KEYS=made-up-1,made-up-2,made-up-3", "made-up-2"},
		{".env", "LOGIN=administrator:made-up-1", "made-up-1"},
		{".env", "KEY=Made-Up-1", "MADE-UP-1"},
		{".env", "KEY=Made-Up-1", "made-up-1"},
		{".env", "KEY=pä€wörd", `p\xe4\u20acw\xf6rd`},
		{".env", "KEY=pä€wörd", `p\xc3\xa4\xe2\x82\xacw\xc3\xb6rd`},
		{".env", "KEY=pä€wörd", `p\u00e4\u20acw\u00f6rd`},
		{"secrets/database", "made-up-1\n", "made-up-1"},
		{"config/application.yml", "secret_key_base: made-up-1\n", "made-up-1"},
		{"local_settings.py", "PAYMENTS_KEY = 'made-up-1'\n", "made-up-1"},
		{"local_settings.py", "SECRET_KEY = 'made-up-1'\n", "made-up-1"},
	} {
		if KindOf(c.name) == Ordinary {
			t.Errorf("%s is not searched", c.name)
		}
		if got := NewMasker(InFile(c.name, []byte(c.text))).Mask("got <" + c.secret + ">"); !strings.HasPrefix(got, "got <[hidden ") || !strings.HasSuffix(got, "]>") {
			t.Errorf("%s with %q: %s", c.name, c.text, got)
		}
	}
}

func TestWhatIsNoSecret(t *testing.T) {
	for _, name := range []string{".env.example", "env.py", "dist/tokenizer.js", "data.csv", ".env.local.template"} {
		if KindOf(name) != Ordinary {
			t.Errorf("%s is taken to hold secrets", name)
		}
	}
	values := slices.Concat(
		InFile(".env", []byte("DEBUG=true\nPORT=8080\nNODE_ENV=Production\n")),
		InFile("package-lock.json", []byte(`{"path-key": "^3.1.0", "registry-auth-token": "^4.0.0 || >=5.0.0-rc.1"}`)),
		InFile("build/info.json", []byte(`{"name": "some-package"}`)), InVariables([]string{"CI=1", "EMPTY="}),
	)
	if len(values) > 0 {
		t.Errorf("these are taken for secrets: %v", values)
	}
}

func TestTheFormsInWhichTestsPrintAValue(t *testing.T) {
	m := NewMasker([]Value{{"KEY", "sk4711abcdefghijklmnopqrstuvwxyz"}, {"PASS", `it's a "pa\ss"`}, {"DIR", "/home/me/project/src"}})
	for text, want := range map[string]string{
		"sk4711abcdefghijklmnopqrstuvwxyz!":  "[hidden KEY]!",
		"'sk4711abcdef...nopqrstuvwxyz'":     "'[hidden KEY 0:12]...[hidden KEY 19:32]'",
		"sk4711... or k4711abcdefghijklmnop": "[hidden KEY 0:6]... or [hidden KEY 1:22]",
		`"it's a \"pa\\ss\""`:                `"[hidden PASS#2]"`,
		`'it\'s a "pa\\ss"'`:                 `'[hidden PASS#3]'`,
		"/home/me/project/tests, sk4711":     "/home/me/project/tests, sk4711",
	} {
		if got := m.Mask(text); got != want {
			t.Errorf("%s becomes %s, want %s", text, got, want)
		}
	}
}

func TestMaskingHidesEveryValueAndCanBeUndone(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	word := func(length int) string {
		text := make([]byte, length)
		for i := range text {
			text[i] = "xyzQ7 \\"[random.IntN(7)]
		}
		return string(text)
	}
	for range 2000 {
		values := []Value{{"A", word(Shortest + random.IntN(30))}, {"B", word(Shortest + random.IntN(4))}, {"A", word(20)}}
		text := ""
		for range 5 {
			value := values[random.IntN(len(values))].Text
			text += []string{value, word(random.IntN(5)), value[:random.IntN(len(value))], value[random.IntN(len(value)):]}[random.IntN(4)]
		}
		m := NewMasker(values)
		got := m.Mask(text)
		if slices.ContainsFunc(values, func(v Value) bool { return strings.Contains(got, v.Text) }) || m.Unmask(got) != text || m.Unmask(m.Mask(got)) != text {
			t.Fatalf("with %q, %q becomes %q and then %q", values, text, got, m.Unmask(got))
		}
	}
}
