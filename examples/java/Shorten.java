import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Shortens every URL in a CSV file. Running it again makes no second link. See README.md. */
public class Shorten {
    static final int AT_ONCE = 8;
    static final int ATTEMPTS = 3;
    static final Duration TIMEOUT = Duration.ofSeconds(30);
    static final List<String> COLUMNS = List.of("url", "title", "tags");

    record Row(int line, List<String> fields) {}

    record Link(int line, String url, String title, Set<String> tags) {
        /** A URL has one key, and a key takes one input, so rows with the same URL must become one call. */
        Link merge(Link later) {
            var allTags = new LinkedHashSet<>(tags);
            allTags.addAll(later.tags);
            return new Link(line, url, title.isEmpty() ? later.title : title, allTags);
        }
    }

    record Result(String outcome, String detail) {
        static Result failed(int line, String cause) {
            return new Result("failed", "line " + line + "\t" + cause.replaceAll("\\p{Cntrl}", " "));
        }
    }

    /** A fault that stops the program before it sends anything. */
    static class Unusable extends Exception {
        Unusable(String message) { super(message); }
    }

    final HttpClient client = HttpClient.newHttpClient();
    final HttpRequest.Builder template;

    Shorten(String address, String key) throws Unusable {
        if (address.isEmpty() || key.isEmpty()) throw new Unusable("Set WAYPOST_URL and WAYPOST_API_KEY.");
        if (!key.matches("[ -~]+")) throw new Unusable("WAYPOST_API_KEY has a character that a header cannot carry.");
        try {
            template = HttpRequest.newBuilder(URI.create(address.replaceAll("/+$", "") + "/v1/links"));
        } catch (IllegalArgumentException e) {
            throw new Unusable("WAYPOST_URL must look like https://links.example.com, not " + address);
        }
        template.timeout(TIMEOUT).header("Authorization", "Bearer " + key).header("Content-Type", "application/json");
    }

    public static void main(String[] args) throws Exception {
        // Before JDK 18 the default encoding follows the locale, and may print "?" for parts of a URL.
        System.setOut(new PrintStream(System.out, true, UTF_8));
        System.setErr(new PrintStream(System.err, true, UTF_8));
        try {
            if (args.length != 1) throw new Unusable("Usage: java Shorten.java FILE.csv");
            var env = System.getenv();
            var program = new Shorten(env.getOrDefault("WAYPOST_URL", "").strip(), env.getOrDefault("WAYPOST_API_KEY", "").strip());
            System.exit(program.shortenAll(readCsv(Path.of(args[0]))) ? 0 : 1);
        } catch (Unusable e) {
            System.err.println(e.getMessage());
            System.exit(2);
        }
    }

    /** Prints a result for each URL and then a summary, and tells whether all went well. */
    boolean shortenAll(List<Row> rows) throws Exception {
        var results = new ArrayList<Result>();
        var links = linksOf(rows, results);
        results.forEach(Shorten::print);

        var pool = Executors.newFixedThreadPool(AT_ONCE);
        var calls = new ArrayList<Future<Result>>();
        for (Link link : links) calls.add(pool.submit(() -> shorten(link)));
        pool.shutdown();
        for (var call : calls) {
            print(call.get());
            results.add(call.get());
        }

        var outcomes = results.stream().map(Result::outcome).toList();
        System.err.println(rows.size() - 1 + " rows: " + List.of("created", "existing", "failed").stream()
                .map(outcome -> Collections.frequency(outcomes, outcome) + " " + outcome).collect(joining(", ")));
        return !outcomes.contains("failed");
    }

    static void print(Result result) {
        System.out.println(result.outcome + "\t" + result.detail);
    }

    Result shorten(Link link) throws Exception {
        String key = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(link.url.getBytes(UTF_8)));
        String body = "{\"destination_url\":%s,\"title\":%s,\"tags\":[%s]}".formatted(
                quote(link.url), quote(link.title), link.tags.stream().map(Shorten::quote).collect(joining(",")));
        HttpResponse<String> response;
        try {
            response = send(template.copy().header("Idempotency-Key", key).POST(HttpRequest.BodyPublishers.ofString(body)).build());
        } catch (IOException e) {
            return Result.failed(link.line, link.url + " got no answer from WAYPOST_URL (" + e + "); it is safe to run again");
        }

        var shortUrl = member(response.body(), "short_url");
        if (response.statusCode() == 201 && shortUrl.isPresent()) {
            boolean replayed = response.headers().firstValue("Idempotent-Replayed").isPresent();
            return new Result(replayed ? "existing" : "created", shortUrl.get() + "\t" + link.url);
        }
        String cause = member(response.body(), "code").orElse("").equals("IDEMPOTENCY_MISMATCH")
                ? "it already has a link, made with another title or other tags; edit that link instead"
                : member(response.body(), "detail").orElse("the answer is not from Waypost's API");
        return Result.failed(link.line, link.url + " got HTTP " + response.statusCode() + ": " + cause);
    }

    /** The idempotency key makes a retry safe even if the server acted and only its answer was lost. */
    HttpResponse<String> send(HttpRequest request) throws IOException, InterruptedException {
        for (int attempt = 1; ; attempt++) {
            var response = client.send(request, HttpResponse.BodyHandlers.ofString());
            boolean temporary = response.statusCode() == 429 || response.statusCode() >= 500;
            if (!temporary || attempt == ATTEMPTS) return response;
            String seconds = response.headers().firstValue("Retry-After").orElse("");
            Thread.sleep(seconds.matches("\\d{1,9}") ? Long.parseLong(seconds) * 1000 : 250L << attempt);
        }
    }

    /** Gives one link for each distinct URL, and adds a failure for each row that does not fit the header. */
    static Collection<Link> linksOf(List<Row> rows, List<Result> failures) throws Unusable {
        List<String> header = columnsOf(rows.get(0));
        var links = new LinkedHashMap<String, Link>();
        for (Row row : rows.subList(1, rows.size())) {
            if (row.fields.size() != header.size()) {
                failures.add(Result.failed(row.line, "the header has %d fields and this row has %d; put quotes around text with commas"
                        .formatted(header.size(), row.fields.size())));
                continue;
            }
            var cells = new HashMap<String, String>();
            for (int i = 0; i < header.size(); i++) cells.put(header.get(i), row.fields.get(i));
            var tags = new LinkedHashSet<String>();
            for (String tag : cells.getOrDefault("tags", "").split("\\|")) {
                if (!tag.isBlank()) tags.add(trim(tag));
            }
            var link = new Link(row.line, cells.get("url"), cells.getOrDefault("title", ""), tags);
            if (link.url.isEmpty()) failures.add(Result.failed(row.line, "the url is empty"));
            else links.merge(link.url, link, Link::merge);
        }
        return links.values();
    }

    static List<String> columnsOf(Row header) throws Unusable {
        var names = header.fields.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
        if (!names.contains("url")) {
            throw new Unusable("Line %d must be a header such as url,title,tags: a url column, and commas between columns. It is: %.200s"
                    .formatted(header.line, String.join(",", header.fields)));
        }
        for (String name : names) {
            if (!COLUMNS.contains(name)) System.err.println("Ignoring the column \"" + name + "\": only url, title and tags are read.");
            else if (Collections.frequency(names, name) > 1) throw new Unusable("The header has the column " + name + " twice.");
        }
        return names;
    }

    /** One RFC 4180 field, quoted (group 1) or bare (group 2), and what ends it (group 3). */
    static final Pattern FIELD = Pattern.compile(" *+(?:\"((?:[^\"]++|\"\")*+)\" *|(?!\")([^,\n]*))([,\n])");

    /** Gives the rows that are not blank, with trimmed fields. There is at least one. */
    static List<Row> readCsv(Path file) throws Unusable {
        String text;
        try {
            text = Files.readString(file).replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n") + "\n";
            // UTF-16 without a byte-order mark passes for UTF-8 full of NULs.
            if (text.contains("\0")) throw new Unusable(file + " holds NUL bytes, as UTF-16 does. Save it as \"CSV UTF-8\".");
        } catch (CharacterCodingException e) {
            throw new Unusable(file + " is not UTF-8 text. Save it as \"CSV UTF-8\".");
        } catch (IOException e) {
            throw new Unusable("Cannot read " + file + ": " + (Files.exists(file) ? e : "there is no such file."));
        }
        var rows = new ArrayList<Row>();
        var row = new Row(1, new ArrayList<>());
        Matcher field = FIELD.matcher(text);
        for (int at = 0, line = 1; at < text.length(); at = field.end()) {
            if (!field.region(at, text.length()).lookingAt()) {
                // Going on could take parts of one row for other rows.
                throw new Unusable("Line " + line + ": a quoted field must end with a quote, and then a comma or the end of the line."
                        + " Write a quote inside it as \"\".");
            }
            row.fields.add(trim(field.group(1) != null ? field.group(1).replace("\"\"", "\"") : field.group(2)));
            line += (int) field.group().chars().filter(c -> c == '\n').count();
            if (field.group(3).equals(",")) continue;
            if (!String.join("", row.fields).isEmpty()) rows.add(row);
            row = new Row(line, new ArrayList<>());
        }
        if (rows.isEmpty()) throw new Unusable(file + " is empty. It needs a header, such as url,title,tags.");
        return rows;
    }

    /** Trims as the server does. String.strip keeps no-break spaces, which would give one URL two keys. */
    static String trim(String text) {
        return OUTER_SPACE.matcher(text).replaceAll("");
    }

    static final Pattern OUTER_SPACE = Pattern.compile("(?U)^\\s+|\\s+\\z");

    // The JDK has no JSON library. In a program that has one, use it in place of what follows.

    static String quote(String text) {
        var json = new StringBuilder("\"");
        for (char c : text.toCharArray()) json.append(c < ' ' || c == '"' || c == '\\' ? "\\u%04x".formatted((int) c) : c);
        return json.append('"').toString();
    }

    /** Reads a string member of a flat JSON object, for one line of output: escaped control characters become spaces. */
    static Optional<String> member(String json, String name) {
        Matcher member = Pattern.compile("\"" + name + "\"\\s*:\\s*\"((?:[^\"\\\\]++|\\\\.)*+)\"").matcher(json);
        if (!member.find()) return Optional.empty();
        return Optional.of(Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|([\"\\\\/])|.)").matcher(member.group(1)).replaceAll(escape ->
                Matcher.quoteReplacement(escape.group(1) != null ? Character.toString(Integer.parseInt(escape.group(1), 16))
                        : Objects.requireNonNullElse(escape.group(2), " "))));
    }
}
