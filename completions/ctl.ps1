
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'ctl' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'ctl'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'ctl' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Install Cluster API providers on the management cluster')
            [CompletionResult]::new('provision', 'provision', [CompletionResultType]::ParameterValue, 'Create a cluster, or bring it in line with its install-config')
            [CompletionResult]::new('destroy', 'destroy', [CompletionResultType]::ParameterValue, 'Remove a cluster, or only its bootstrap machine')
            [CompletionResult]::new('validate', 'validate', [CompletionResultType]::ParameterValue, 'Check an install-config and its manifests, without any cluster')
            [CompletionResult]::new('get', 'get', [CompletionResultType]::ParameterValue, 'Print the installed providers, or a cluster''s kubeconfig')
            [CompletionResult]::new('completion', 'completion', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('version', 'version', [CompletionResultType]::ParameterValue, 'Print the version of ctl')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;init' {
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace for every provider of this call [default: each provider''s own]')
            [CompletionResult]::new('--target-namespace', '--target-namespace', [CompletionResultType]::ParameterName, 'The namespace for every provider of this call [default: each provider''s own]')
            [CompletionResult]::new('--wait-providers', '--wait-providers', [CompletionResultType]::ParameterName, 'Wait until the providers and their webhooks answer')
            [CompletionResult]::new('--wait-provider-timeout', '--wait-provider-timeout', [CompletionResultType]::ParameterName, 'How long to wait for each provider, in seconds or with a unit [default: 300]')
            [CompletionResult]::new('--validate', '--validate', [CompletionResultType]::ParameterName, 'Refuse providers whose contract or CRD names do not fit')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--core', '--core', [CompletionResultType]::ParameterName, 'The core provider [default on a new cluster: cluster-api]')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Bootstrap providers, or - for none [default on a new cluster: kubeadm]')
            [CompletionResult]::new('--bootstrap', '--bootstrap', [CompletionResultType]::ParameterName, 'Bootstrap providers, or - for none [default on a new cluster: kubeadm]')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Control plane providers, or - for none [default on a new cluster: kubeadm]')
            [CompletionResult]::new('--control-plane', '--control-plane', [CompletionResultType]::ParameterName, 'Control plane providers, or - for none [default on a new cluster: kubeadm]')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--infrastructure', '--infrastructure', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--ipam', '--ipam', [CompletionResultType]::ParameterName, 'IP address management providers')
            [CompletionResult]::new('--runtime-extension', '--runtime-extension', [CompletionResultType]::ParameterName, 'Runtime extension providers')
            [CompletionResult]::new('--addon', '--addon', [CompletionResultType]::ParameterName, 'Add-on providers')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;provision' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The install-config, or - for standard input')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The install-config, or - for standard input')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace, in place of metadata.namespace')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace, in place of metadata.namespace')
            [CompletionResult]::new('--kubernetes-version', '--kubernetes-version', [CompletionResultType]::ParameterName, 'The cluster''s Kubernetes version, in place of kubernetesVersion')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: embedded for platform local or without a kubeconfig, else cluster]')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'How far to go')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;destroy' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The cluster''s install-config, which also supplies the destroy hooks')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The cluster''s install-config, which also supplies the destroy hooks')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the file, the directory or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the file, the directory or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: embedded for platform local or without a kubeconfig, else cluster]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask. Needed where there is no terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask. Needed where there is no terminal')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('cluster', 'cluster', [CompletionResultType]::ParameterValue, 'Remove the whole cluster. This is the default')
            [CompletionResult]::new('bootstrap', 'bootstrap', [CompletionResultType]::ParameterValue, 'Remove only the Machine NAME-bootstrap and its Secret')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;destroy;cluster' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The cluster''s install-config, which also supplies the destroy hooks')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The cluster''s install-config, which also supplies the destroy hooks')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the file, the directory or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the file, the directory or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: embedded for platform local or without a kubeconfig, else cluster]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask. Needed where there is no terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask. Needed where there is no terminal')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;destroy;bootstrap' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The cluster''s install-config, which also supplies the destroy hooks')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The cluster''s install-config, which also supplies the destroy hooks')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the file, the directory or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the file, the directory or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: embedded for platform local or without a kubeconfig, else cluster]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask. Needed where there is no terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask. Needed where there is no terminal')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;destroy;help' {
            [CompletionResult]::new('cluster', 'cluster', [CompletionResultType]::ParameterValue, 'Remove the whole cluster. This is the default')
            [CompletionResult]::new('bootstrap', 'bootstrap', [CompletionResultType]::ParameterValue, 'Remove only the Machine NAME-bootstrap and its Secret')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;destroy;help;cluster' {
            break
        }
        'ctl;destroy;help;bootstrap' {
            break
        }
        'ctl;destroy;help;help' {
            break
        }
        'ctl;validate' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The install-config, or - for standard input')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The install-config, or - for standard input')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace, in place of metadata.namespace')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace, in place of metadata.namespace')
            [CompletionResult]::new('--kubernetes-version', '--kubernetes-version', [CompletionResultType]::ParameterName, 'The cluster''s Kubernetes version, in place of kubernetesVersion')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;get' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('providers', 'providers', [CompletionResultType]::ParameterValue, 'List the providers in the management cluster''s inventory')
            [CompletionResult]::new('kubeconfig', 'kubeconfig', [CompletionResultType]::ParameterValue, 'Print a cluster''s admin kubeconfig')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;get;providers' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;get;kubeconfig' {
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory [default: clusters/NAME]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;get;help' {
            [CompletionResult]::new('providers', 'providers', [CompletionResultType]::ParameterValue, 'List the providers in the management cluster''s inventory')
            [CompletionResult]::new('kubeconfig', 'kubeconfig', [CompletionResultType]::ParameterValue, 'Print a cluster''s admin kubeconfig')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;get;help;providers' {
            break
        }
        'ctl;get;help;kubeconfig' {
            break
        }
        'ctl;get;help;help' {
            break
        }
        'ctl;completion' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;version' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;help' {
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Install Cluster API providers on the management cluster')
            [CompletionResult]::new('provision', 'provision', [CompletionResultType]::ParameterValue, 'Create a cluster, or bring it in line with its install-config')
            [CompletionResult]::new('destroy', 'destroy', [CompletionResultType]::ParameterValue, 'Remove a cluster, or only its bootstrap machine')
            [CompletionResult]::new('validate', 'validate', [CompletionResultType]::ParameterValue, 'Check an install-config and its manifests, without any cluster')
            [CompletionResult]::new('get', 'get', [CompletionResultType]::ParameterValue, 'Print the installed providers, or a cluster''s kubeconfig')
            [CompletionResult]::new('completion', 'completion', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('version', 'version', [CompletionResultType]::ParameterValue, 'Print the version of ctl')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;help;init' {
            break
        }
        'ctl;help;provision' {
            break
        }
        'ctl;help;destroy' {
            [CompletionResult]::new('cluster', 'cluster', [CompletionResultType]::ParameterValue, 'Remove the whole cluster. This is the default')
            [CompletionResult]::new('bootstrap', 'bootstrap', [CompletionResultType]::ParameterValue, 'Remove only the Machine NAME-bootstrap and its Secret')
            break
        }
        'ctl;help;destroy;cluster' {
            break
        }
        'ctl;help;destroy;bootstrap' {
            break
        }
        'ctl;help;validate' {
            break
        }
        'ctl;help;get' {
            [CompletionResult]::new('providers', 'providers', [CompletionResultType]::ParameterValue, 'List the providers in the management cluster''s inventory')
            [CompletionResult]::new('kubeconfig', 'kubeconfig', [CompletionResultType]::ParameterValue, 'Print a cluster''s admin kubeconfig')
            break
        }
        'ctl;help;get;providers' {
            break
        }
        'ctl;help;get;kubeconfig' {
            break
        }
        'ctl;help;completion' {
            break
        }
        'ctl;help;version' {
            break
        }
        'ctl;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
