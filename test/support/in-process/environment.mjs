// Until a test has started a host of its own, nothing may reach the developer's cluster.
Object.assign(process.env, { CAPN_SITE: 'loopback', KUBECONFIG: '/dev/null' });
