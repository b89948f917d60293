package org.apache.spark.launcher;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.deploy.SparkSubmitArguments;
import scala.collection.JavaConverters;

/** Writes how Spark reads each command line of a JSON file. It lives in the launcher's package to reach its parser. */
public class Reading {
  public String refusal, resource, mainClass;
  public boolean noJob;
  public List<String> appArgs;
  public Map<String, String> options = new HashMap<>(), conf, effective;

  public static void main(String[] args) throws Exception {
    ObjectMapper json = new ObjectMapper();
    List<Reading> readings = new ArrayList<>();
    for (String[] line : json.readValue(new File(args[0]), String[][].class)) readings.add(new Reading(List.of(line)));
    json.writeValue(new File(args[1]), readings);
  }

  Reading(List<String> line) throws ReflectiveOperationException {
    SparkSubmitCommandBuilder builder;
    try {
      builder = new SparkSubmitCommandBuilder(line);
    } catch (IllegalArgumentException e) {
      refusal = e.getMessage();
      return;
    }
    noJob = Reading.<Boolean>field(builder, "isSpecialCommand") || builder.appResource == null
        || builder.appResource.equals("spark-internal") && builder.mainClass == null;
    if (noJob) return;
    // The launcher drops a shell's "-main" later, as it builds the shell's command.
    resource = builder.appResource.replace("-shell-main", "-shell");
    mainClass = builder.mainClass;
    appArgs = builder.appArgs;
    conf = builder.conf;
    options.put("--master", builder.master);
    options.put("--deploy-mode", builder.deployMode);
    options.put("--properties-file", builder.propertiesFile);
    List<String> switches = new ArrayList<>();
    for (String[] names : new SparkSubmitOptionParser().switches) switches.add(names[0]);
    for (var words = Reading.<List<String>>field(builder, "parsedArgs").iterator(); words.hasNext(); ) {
      String name = words.next();
      options.put(name, switches.contains(name) ? "" : words.next());
    }
    options.values().removeIf(value -> value == null);
    // The shells and the examples need more of an installation than a parser has.
    if (!line.get(0).endsWith("-main") && !line.get(0).equals("run-example")) resolve(builder);
  }

  /** Gives the launcher's output to SparkSubmit, which settles flags against --conf. */
  private void resolve(SparkSubmitCommandBuilder builder) {
    SparkSubmitArguments job;
    try {
      job = new SparkSubmitArguments(JavaConverters.asScalaBuffer(builder.buildSparkSubmitArgs()).toList(), scala.collection.immutable.Map$.MODULE$.empty());
    } catch (Exception invalid) {
      return;
    }
    effective = new HashMap<>();
    effective.put("spark.executor.instances", job.numExecutors());
    effective.put("spark.executor.cores", job.executorCores());
    effective.put("spark.executor.memory", job.executorMemory());
    effective.put("spark.driver.memory", job.driverMemory());
    effective.put("spark.driver.cores", job.driverCores());
    effective.put("spark.yarn.queue", job.queue());
    effective.put("spark.submit.deployMode", job.deployMode());
  }

  @SuppressWarnings("unchecked")
  private static <T> T field(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return (T) field.get(owner);
  }
}
