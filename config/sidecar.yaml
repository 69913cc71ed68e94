# gputally beside one application, with no privileges: it passes the "restricted" Pod Security level.
# docs/deployment.md says what it can and cannot see.
apiVersion: v1
kind: Pod
metadata:
  name: app-with-gputally
spec:
  shareProcessNamespace: true
  automountServiceAccountToken: false
  # One user and group for both, which lets gputally see the application's descriptors and files.
  securityContext:
    runAsNonRoot: true
    runAsUser: 1000
    runAsGroup: 1000
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: app
      image: localhost/your-application
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
    - name: gputally
      image: localhost/gputally:0.2.0
      ports:
        - {name: metrics, containerPort: 10478}
      livenessProbe:
        httpGet: {port: metrics, path: /-/healthy}
      resources:
        requests: {cpu: 10m, memory: 32Mi}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
