apiVersion: v2
name: gputally
description: Prometheus exporter for GPUs of every vendor
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.25.0-0"
