# What the demo runs in its tenant: a page that is written to a volume once, and served from there.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: site
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: site
spec:
  selector: {app: site}
  ports:
    - {port: 80, targetPort: 8080}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: site
spec:
  selector:
    matchLabels: {app: site}
  template:
    metadata:
      labels: {app: site}
    spec:
      containers:
        - name: httpd
          image: busybox:1
          command:
            - sh
            - -c
            - |
              [ -e /site/index.html ] || echo "Hello from a volume, first written by $(hostname)" >/site/index.html
              trap exit TERM
              httpd -f -p 8080 -h /site &
              wait
          volumeMounts:
            - {name: site, mountPath: /site}
      volumes:
        - name: site
          persistentVolumeClaim: {claimName: site}
