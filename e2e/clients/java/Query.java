import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Posts standard input to /graphql on each server named, with a default HttpClient, and prints each status and body. */
public class Query {
    public static void main(String[] servers) throws Exception {
        var body = HttpRequest.BodyPublishers.ofByteArray(System.in.readAllBytes());
        for (String server : servers) {
            var request = HttpRequest.newBuilder(URI.create(server + "/graphql"))
                    .header("Authorization", "Bearer " + System.getenv("WAYPOST_API_KEY"))
                    .header("Content-Type", "application/json")
                    .POST(body)
                    .build();
            var response = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
            System.out.println(response.statusCode() + " " + response.body().strip());
        }
    }
}
