#!/usr/bin/env bash
# Spark on Kubernetes starts a pod with `driver` or `executor`; compose uses `master` and `worker`.
set -euo pipefail

role=$1
case $role in
    master) exec "$SPARK_HOME/bin/spark-class" -Dspark.master.rest.enabled=false org.apache.spark.deploy.master.Master "${@:2}" ;;
    worker) exec "$SPARK_HOME/bin/spark-class" org.apache.spark.deploy.worker.Worker "${@:2}" ;;
    driver)
        exec "$SPARK_HOME/bin/spark-submit" --deploy-mode client \
            --conf "spark.driver.bindAddress=$SPARK_DRIVER_BIND_ADDRESS" "${@:2}"
        ;;
    executor)
        options=()
        number=0
        while name=SPARK_JAVA_OPT_$((number++)) && [[ -v $name ]]; do
            options+=("${!name}")
        done
        exec java "${options[@]}" "-Xmx$SPARK_EXECUTOR_MEMORY" -cp "$SPARK_HOME/jars/*:${SPARK_CONF_DIR:-.}:$PWD" \
            org.apache.spark.scheduler.cluster.k8s.KubernetesExecutorBackend \
            --driver-url "$SPARK_DRIVER_URL" --app-id "$SPARK_APPLICATION_ID" \
            --executor-id "$SPARK_EXECUTOR_ID" --cores "$SPARK_EXECUTOR_CORES" \
            --hostname "$SPARK_EXECUTOR_POD_IP" --podName "$SPARK_EXECUTOR_POD_NAME" \
            --resourceProfileId "$SPARK_RESOURCE_PROFILE_ID"
        ;;
    *) exec "$@" ;;
esac
