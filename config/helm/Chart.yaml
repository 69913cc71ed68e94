apiVersion: v2
name: gputally
description: Prometheus exporter for GPUs of every vendor
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
