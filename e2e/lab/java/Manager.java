import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.event.AbstractEvent;
import org.apache.hadoop.yarn.event.AsyncDispatcher;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.ahs.RMApplicationHistoryWriter;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEvent;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEventType;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;

/** Hadoop's ResourceManager with its schedulers untouched, and the hooks that the lab observes it by. */
class Manager extends ResourceManager {
  private enum Marker { REACHED }

  /** Tells, once the events before it are handled, whether they have caused more. */
  private static class Barrier extends AbstractEvent<Marker> {
    final CompletableFuture<Boolean> last = new CompletableFuture<>();

    Barrier() {
      super(Marker.REACHED);
    }
  }

  private final boolean launchesMasters;
  private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
  private final Map<ApplicationId, List<RMContainer>> allocated = new ConcurrentHashMap<>();

  Manager(boolean launchesMasters) {
    this.launchesMasters = launchesMasters;
  }

  /** Returns once no event is left to handle. */
  void settle() {
    Barrier barrier;
    do {
      barrier = new Barrier();
      events.add(barrier);
    } while (!barrier.last.join());
  }

  List<RMContainer> containers(ApplicationId id) {
    return allocated.computeIfAbsent(id, key -> new CopyOnWriteArrayList<>());
  }

  @Override protected Dispatcher createDispatcher() {
    AsyncDispatcher dispatcher = new AsyncDispatcher(events);
    dispatcher.register(Marker.class, (EventHandler<Barrier>) barrier ->
        barrier.last.complete(events.stream().allMatch(Barrier.class::isInstance)));
    return dispatcher;
  }

  /** The scheduler's events share the one queue, so that settle covers them. */
  @Override protected EventHandler<SchedulerEvent> createSchedulerEventDispatcher() {
    return event -> scheduler.handle(event);
  }

  @Override protected RMApplicationHistoryWriter createRMApplicationHistoryWriter() {
    return new RMApplicationHistoryWriter() {
      @Override public void containerStarted(RMContainer container) {
        if (launchesMasters) containers(container.getApplicationAttemptId().getApplicationId()).add(container);
      }
    };
  }

  /** Heartbeat-only nodes run nothing, so there every master counts as launched. */
  @Override protected ApplicationMasterLauncher createAMLauncher() {
    if (launchesMasters) return super.createAMLauncher();
    return new ApplicationMasterLauncher(getRMContext()) {
      @Override public void handle(AMLauncherEvent event) {
        if (event.getType() != AMLauncherEventType.LAUNCH) return;
        RMAppAttemptImpl attempt = (RMAppAttemptImpl) event.getAppAttempt();
        ApplicationAttemptId id = attempt.getAppAttemptId();
        attempt.setAMRMToken(context.getAMRMTokenSecretManager().createAndGetAMRMToken(id));
        context.getDispatcher().getEventHandler().handle(new RMAppAttemptEvent(id, RMAppAttemptEventType.LAUNCHED));
      }
    };
  }
}
