# shellcheck shell=bash
# The host cluster's control plane, as plain processes in the lab's namespace.

api_ready() { kubectl --kubeconfig "$state/kubeconfig" get --raw /readyz --request-timeout 2s; }

run_control_plane() {
  # An unusual loopback address leaves 127.0.0.1 to the commands of `exec`.
  local pki=$state/pki etcd=http://127.0.99.1
  local client=(--leader-elect=false --secure-port 0 --kube-api-qps 500 --kube-api-burst 1000)

  render "$parts/config/Corefile" "ADDRESS=$(primary router_ip)" >"$state/Corefile"
  supervise resolver "$state/coredns" -conf "$state/Corefile"

  # No fsync: a lab that has died is rebuilt, never recovered.
  supervise etcd etcd --data-dir "$state/etcd" --unsafe-no-fsync \
    --listen-client-urls "$etcd:2379" --advertise-client-urls "$etcd:2379" --listen-peer-urls "$etcd:2380" \
    --initial-advertise-peer-urls "$etcd:2380" --initial-cluster "default=$etcd:2380" \
    --watch-progress-notify-interval 5s

  supervise kube-apiserver kube-apiserver --etcd-servers "$etcd:2379" \
    --bind-address "$(primary router_ip)" --advertise-address "$(primary router_ip)" \
    --service-cluster-ip-range "$(all_families service_cidr)" \
    --feature-gates HostnameOverride=true \
    --allow-privileged --authorization-mode Node,RBAC \
    --enable-admission-plugins NodeRestriction,OwnerReferencesPermissionEnforcement \
    --audit-policy-file "$parts/config/audit-policy.yaml" --audit-log-path "$state/logs/audit.log" \
    --audit-log-maxsize 10000 \
    --client-ca-file "$pki/ca.crt" --tls-cert-file "$pki/apiserver.crt" --tls-private-key-file "$pki/apiserver.key" \
    --kubelet-client-certificate "$pki/apiserver-kubelet-client.crt" \
    --kubelet-client-key "$pki/apiserver-kubelet-client.key" --kubelet-preferred-address-types InternalIP \
    --service-account-issuer "https://kubernetes.default.svc.$(<"$state/options/dns-domain")" \
    --service-account-key-file "$pki/sa.pub" --service-account-signing-key-file "$pki/sa.key" \
    --requestheader-client-ca-file "$pki/front-proxy-ca.crt" --requestheader-allowed-names front-proxy-client \
    --requestheader-username-headers X-Remote-User --requestheader-group-headers X-Remote-Group \
    --requestheader-extra-headers-prefix X-Remote-Extra- \
    --proxy-client-cert-file "$pki/front-proxy-client.crt" --proxy-client-key-file "$pki/front-proxy-client.key"

  await 120 "the API server" api_ready

  supervise kube-controller-manager kube-controller-manager --kubeconfig "$pki/controller-manager.conf" "${client[@]}" \
    --use-service-account-credentials --service-account-private-key-file "$pki/sa.key" --root-ca-file "$pki/ca.crt" \
    --cluster-signing-cert-file "$pki/ca.crt" --cluster-signing-key-file "$pki/ca.key" \
    --flex-volume-plugin-dir "$state/flex-volumes"

  supervise kube-scheduler kube-scheduler --kubeconfig "$pki/scheduler.conf" "${client[@]}"

  # It ends and is started again until `up` has installed its CRDs.
  supervise snapshot-controller snapshot-controller --kubeconfig "$state/kubeconfig" --kube-api-qps 100 --kube-api-burst 200

  supervise cloud run_cloud
  supervise registry run_registry
}

# Only Kubernetes' own suite needs one, and links its program here.
run_registry() {
  until [[ -e $state/crane ]]; do sleep 2; done
  "$state/crane" registry serve --address "$(primary registry_address)" --disk "$state/registry"
}

# `up` writes the bundle, perhaps later. The program ends when its bundle is replaced, and so starts again as the new one.
run_cloud() {
  [[ -e $state/cloud.mjs ]] || return 0
  "$state/node" "$state/cloud.mjs" "$state/kubeconfig" \
    "$state/volumes" "$node_cache/labs/${state##*/}/volumes" "$(all_families load_balancer_cidr)"
}
