# The least that a control plane in a pod can cost: no volume, no probe, no controller, certificates ready.
apiVersion: v1
kind: Service
metadata:
  name: floor
spec:
  selector: {app: floor}
  publishNotReadyAddresses: true
  ports:
    - port: 6443
---
apiVersion: v1
kind: Pod
metadata:
  name: floor
  labels: {app: floor}
spec:
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 1
  containers:
    - name: etcd
      image: registry.k8s.io/etcd:3.6.17-0
      command: [etcd, --data-dir=/data/etcd]
      volumeMounts:
        - {name: data, mountPath: /data}
    - name: kube-apiserver
      image: registry.k8s.io/kube-apiserver:@VERSION@
      command:
        - kube-apiserver
        - --etcd-servers=http://127.0.0.1:2379
        - --client-ca-file=/pki/ca.crt
        - --tls-cert-file=/pki/tls.crt
        - --tls-private-key-file=/pki/tls.key
        - --service-account-issuer=https://kubernetes.default.svc
        - --service-account-key-file=/pki/sa.key
        - --service-account-signing-key-file=/pki/sa.key
        - --service-cluster-ip-range=10.96.0.0/16
        - --authorization-mode=Node,RBAC
      volumeMounts:
        - {name: pki, mountPath: /pki}
    - name: kube-controller-manager
      image: registry.k8s.io/kube-controller-manager:@VERSION@
      command:
        - kube-controller-manager
        - --kubeconfig=/pki/kubeconfig
        - --service-account-private-key-file=/pki/sa.key
        - --root-ca-file=/pki/ca.crt
        - --leader-elect=false
      volumeMounts:
        - {name: pki, mountPath: /pki}
  volumes:
    - {name: data, emptyDir: {}}
    - {name: pki, secret: {secretName: floor}}
