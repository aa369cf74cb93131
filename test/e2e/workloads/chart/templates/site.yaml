apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 1Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    app: {{ .Release.Name }}
  ports: [{ port: 80, targetPort: http }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: httpd
          image: busybox:1
          command:
            - sh
            - -c
            - trap 'exit 0' TERM; echo "$PAGE" > /site/index.html; httpd -f -p 8080 -h /site & wait
          env:
            - name: PAGE
              value: {{ quote .Values.page }}
          ports: [{ name: http, containerPort: 8080 }]
          readinessProbe:
            httpGet: { port: http }
            periodSeconds: 2
            timeoutSeconds: 5
          volumeMounts: [{ name: site, mountPath: /site }]
      volumes:
        - name: site
          persistentVolumeClaim:
            claimName: {{ .Release.Name }}
