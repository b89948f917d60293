import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;

/** The requests that the Go side makes of the lab. */
class Api {
  private interface Route {
    Object reply(Map<String, String> query) throws Exception;
  }

  record Allocation(long mb, int cores, boolean master, String node) {
    static Allocation of(RMContainer container) {
      var size = container.getContainer().getResource();
      return new Allocation(size.getMemorySize(), size.getVirtualCores(), container.isAMContainer(), container.getNodeId().toString());
    }
  }

  private static final ObjectMapper JSON = new ObjectMapper();

  static void serve(String address, Manager rm, Asker asker) throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer server = HttpServer.create(new InetSocketAddress(Lab.HOST, URI.create("http://" + address).getPort()), 0);
    route(server, "/ask", asker::ask);
    route(server, "/release", query -> {
      asker.release(ApplicationId.fromString(query.get("id")));
      return true;
    });
    route(server, "/containers", query -> rm.containers(ApplicationId.fromString(query.get("id"))).stream().map(Allocation::of).toList());
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
  }

  private static void route(HttpServer server, String path, Route route) {
    server.createContext(path, exchange -> {
      Map<String, String> query = new HashMap<>();
      for (String pair : exchange.getRequestURI().getRawQuery().split("&")) {
        String[] parts = pair.split("=", 2);
        query.put(parts[0], URLDecoder.decode(parts[1], StandardCharsets.UTF_8));
      }
      int status = 200;
      byte[] body;
      try {
        body = JSON.writeValueAsBytes(route.reply(query));
      } catch (Exception e) {
        e.printStackTrace();
        status = 500;
        body = e.toString().getBytes(StandardCharsets.UTF_8);
      }
      exchange.sendResponseHeaders(status, body.length);
      try (OutputStream out = exchange.getResponseBody()) {
        out.write(body);
      }
    });
  }
}
