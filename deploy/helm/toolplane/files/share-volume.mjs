// A claim belongs to one namespace. This gives the sandboxes' namespace a claim of its own, on a
// second PersistentVolume that names the same storage as the services' claim.
import { setTimeout as sleep } from 'node:timers/promises';
import { CoreV1Api, KubeConfig } from '@kubernetes/client-node';

const LOOK_COUNT_MAX = 600;
const EXISTS = 409;
const SOURCE = 'toolplane/same-storage-as';
const { SOURCE_NAMESPACE, SOURCE_CLAIM, SANDBOX_NAMESPACE: namespace } = process.env;

const config = new KubeConfig();
config.loadFromDefault();
const core = config.makeApiClient(CoreV1Api);

function unlessThere(error) {
  if (error.code !== EXISTS) throw error;
}

async function sourceVolume() {
  for (let look = 0; look < LOOK_COUNT_MAX; look += 1) {
    const query = { namespace: SOURCE_NAMESPACE, name: SOURCE_CLAIM };
    const { spec, status } = await core.readNamespacedPersistentVolumeClaim(query);
    if (status.phase === 'Bound') return core.readPersistentVolume({ name: spec.volumeName });
    await sleep(1_000);
  }
  throw new Error(`The claim ${SOURCE_CLAIM} has no volume.`);
}

const source = await sourceVolume();
const { uid } = (await core.readNamespace({ name: namespace })).metadata;
const name = `toolplane-sandboxes-${uid}`;
const { accessModes, capacity } = source.spec;

const volume = {
  metadata: {
    name,
    annotations: { [SOURCE]: source.metadata.name },
    ownerReferences: [{ apiVersion: 'v1', kind: 'Namespace', name: namespace, uid }],
  },
  spec: {
    // oxlint-disable-next-line typescript/no-misused-spread -- The client's models have no methods.
    ...source.spec,
    claimRef: { namespace, name: 'workspaces' },
    storageClassName: '',
    volumeAttributesClassName: undefined,
    // Deleting this one must never delete the files.
    persistentVolumeReclaimPolicy: 'Retain',
  },
};
await core.createPersistentVolume({ body: volume }).catch(unlessThere);
const { metadata, status } = await core.readPersistentVolume({ name });
if (metadata.annotations[SOURCE] !== source.metadata.name || status.phase === 'Released') {
  const advice = `Delete the claim ${namespace}/workspaces and the volume ${name}, and upgrade again.`;
  throw new Error(`The sandboxes' volume is no longer that of ${SOURCE_CLAIM}. ${advice}`);
}

const claim = {
  metadata: { name: 'workspaces' },
  spec: { volumeName: name, storageClassName: '', accessModes, resources: { requests: capacity } },
};
await core.createNamespacedPersistentVolumeClaim({ namespace, body: claim }).catch(unlessThere);
