#!/usr/bin/env bash
# node.sh FOLDER IMAGES.tar PAUSE_IMAGE: a whole Kubernetes on one node, until standard input ends.
# Start it as process 1 of new mount, network and pid namespaces. The machine's cgroups and kernel
# settings are read-only there, so pods' CPU and memory limits are not enforced.
set -euo pipefail
[[ $$ == 1 ]]

dir=$1 images=$2 pause=$3
address=10.88.0.1
export KUBECONFIG=$dir/kubeconfig
mkdir -p "$dir/cni"

read_only() { mount -o remount,bind,ro "$1"; }
start() { "$@" >"$dir/$1.log" 2>&1 </dev/null & }
await() {
  local deadline=$((SECONDS + 600))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { tail -n 10 "$dir"/*.log && echo "Never succeeded: $*" && exit 1; }
    sleep 0.5
  done
}

mount --make-rprivate /
mount --make-rshared /
for mounted in $(awk '$3 ~ /^cgroup/ {print $2}' /proc/mounts) /sys/fs/cgroup; do read_only "$mounted"; done
for part in vm kernel; do mount --bind /proc/sys/$part /proc/sys/$part && read_only /proc/sys/$part; done
# The kubelet insists on these values, so it is shown files that hold them.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1; do
  echo "${setting#*=}" >"$dir/${setting##*/}"
  mount --bind "$dir/${setting##*/}" "/proc/sys/${setting%=*}"
done
for folder in /run /var/log /var/lib/cni /var/lib/kubelet; do mkdir -p $folder && mount -t tmpfs tmpfs $folder; done
ip link set lo up
# A bridge with no address of its own takes a pod's, and changes it when that pod goes.
ip link add cni0 address 02:00:00:00:00:01 type bridge
ip addr add $address/24 dev cni0
ip link set cni0 up
ip route add default dev cni0

token=$(openssl rand -hex 16)
echo "$token,admin,1,system:masters" >"$dir/tokens"
openssl genrsa -out "$dir/accounts.key" 2048 2>/dev/null
printf '#!/bin/sh\nexec runc --rootless=true "$@"\n' >"$dir/runc"
chmod +x "$dir/runc"
cat >"$KUBECONFIG" <<END
{ "apiVersion": "v1", "kind": "Config", "current-context": "node",
  "clusters": [{ "name": "node", "cluster": { "server": "https://127.0.0.1:6443", "insecure-skip-tls-verify": true } }],
  "users": [{ "name": "admin", "user": { "token": "$token" } }],
  "contexts": [{ "name": "node", "context": { "cluster": "node", "user": "admin" } }] }
END
cat >"$dir/cni/pods.conflist" <<END
{ "cniVersion": "1.0.0", "name": "pods", "plugins": [{ "type": "bridge", "bridge": "cni0",
  "isDefaultGateway": true, "hairpinMode": true, "ipam": { "type": "host-local", "subnet": "10.88.0.0/24" } }] }
END
cat >"$dir/containerd.toml" <<END
version = 2
root = "$dir/containerd"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$pause"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
cni = { bin_dir = "/usr/lib/cni", conf_dir = "$dir/cni" }
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = { BinaryName = "$dir/runc" }
END
cat >"$dir/kubelet.yaml" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication: { anonymous: { enabled: true }, webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
localStorageCapacityIsolation: false
makeIPTablesUtilChains: false
resolvConf: ""
clusterDNS: [$address]
clusterDomain: cluster.local
syncFrequency: 10s
imageGCHighThresholdPercent: 100
evictionHard: { nodefs.available: 0%, imagefs.available: 0% }
END
cat >"$dir/Corefile" <<END
cluster.local {
  bind $address
  kubernetes cluster.local {
    kubeconfig $KUBECONFIG node
  }
}
END

start etcd --data-dir "$dir/etcd" --unsafe-no-fsync
start containerd -c "$dir/containerd.toml"
start kube-apiserver --etcd-servers http://127.0.0.1:2379 --cert-dir "$dir/certs" \
  --token-auth-file "$dir/tokens" --authorization-mode RBAC --advertise-address $address \
  --service-account-key-file "$dir/accounts.key" --service-account-signing-key-file "$dir/accounts.key" \
  --service-account-issuer https://kubernetes.default.svc --service-cluster-ip-range 10.96.0.0/24 \
  --kubelet-preferred-address-types InternalIP
await ctr version
{
  ctr -n k8s.io images import "$images"
  # An image whose tag is `latest` is always pulled, so each is also `NAME:local`.
  for image in $(ctr -n k8s.io images list --quiet | grep ':latest$'); do
    ctr -n k8s.io images tag "$image" "${image%:*}:local"
  done
} >/dev/null &
importing=$!
await kubectl get --raw /readyz
# On a busy machine, a kubelet that is late to report is not a lost node.
start kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --node-monitor-grace-period 1h \
  --service-account-private-key-file "$dir/accounts.key" --root-ca-file "$dir/certs/apiserver.crt" \
  --pvclaimbinder-sync-period 2s
start kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false
start kubelet --config "$dir/kubelet.yaml" --kubeconfig "$KUBECONFIG" --node-ip $address --hostname-override node
start coredns -conf "$dir/Corefile"
await kubectl wait --for=condition=Ready node/node --timeout=0
start kube-proxy --kubeconfig "$KUBECONFIG" --hostname-override node --cluster-cidr 10.88.0.0/24 --masquerade-all \
  --conntrack-max-per-core 0 --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0
await kubectl get serviceaccount default
wait "$importing"

echo ready
cat >/dev/null
